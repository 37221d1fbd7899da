"""Stop words: words too common to say what a text is about.

They are the stopwords-iso lists, corrected. Those lists were gathered for search engines and hold many words that a
site would use as tags: `web` and `test` in English, `Moscow` and `book` in Russian, `travel` in Portuguese.
"""

from functools import cache

import stopwordsiso

_OWN_LISTS = {
    "en": """
        a about above after again against all almost along already also although always am among an and another any
        anyone anything are aren't around as at be because been before being below between both but by can can't cannot
        could couldn't did didn't do does doesn't doing don't done down during each either else enough etc even ever
        every few for from further get gets getting got had has hasn't have haven't having he her here hers him his how
        however i i'd i'll i'm i've if in into is isn't it its itself just let like lot made make many may maybe me
        might more most much must my myself need neither no nor not now of off often on once one only onto or other
        others our ours out over own per please quite rather really same see she should shouldn't since so some someone
        something still such than thanks that the their theirs them then there these they they're thing things this
        those though through thus to too under until up upon us use used using very via want was wasn't way we we'll
        we're we've well were what when where whether which while who whom whose why will with within without won't
        would wouldn't yet you you'll you're you've your yours
    """,
    "zh": """
        的 了 和 是 在 我 有 就 不 也 都 而 及 与 着 或 之 其 这 那 你 他 她 它 们 个 上 下 中 为 以 于 对 从 到 被
        把 让 给 向 等 很 会 能 要 将 还 又 再 更 最 但 并 则 即 所 由 来 去 说 做 用 地 得 吗 呢 吧 啊 么 该 此 各
        每 已 才 只 如 若 时 后 前 里 一个 一些 一种 一样 一下 我们 你们 他们 它们 自己 大家 这个 那个 这些 那些 这样
        那样 这种 这里 那么 什么 怎么 怎样 如何 为什么 因为 所以 因此 但是 不过 而且 并且 如果 虽然 或者 以及 然后
        可以 可能 能够 应该 需要 已经 没有 不是 就是 还是 只是 对于 关于 通过 进行 使用 其中 其他 之后 之前 非常 比较
        现在 时候 为了 由于 作为 所有 很多 这是 本文 今天 昨天 觉得
        與 著 這 們 個 為 於 對 從 讓 給 會 將 還 並 則 來 說 嗎 麼 該 時 後 裡 一個 一種 一樣 我們 你們 他們 它們
        這個 那個 這些 這樣 那樣 這種 這裡 那麼 什麼 怎麼 怎樣 為什麼 因為 不過 並且 雖然 然後 能夠 應該 已經 沒有
        還是 對於 關於 通過 透過 進行 之後 比較 現在 時候 為了 由於 作為 這是 覺得
    """,
}

_CONTENT_WORDS = {  # in the published list, but no stop words
    "ar": "أب أخ حار زيارة شرع صباح صفر طاق عين قوة لقاء مساء نفس عَدَسْ الذاتي الوقت ايار مايو",
    "cs": "chuti design email strana tipy večer zpravy zprávy",
    "de": "ag dasein ei ernst gott mann mensch menschen mittel ordnung recht rechte startseite suche uhr wissen zeit",
    "es": """acuerdo bajo cuenta empleo estado estados pais poder sal tiempo trabajar trabajo valor verdad""",
    "fa": "آباد جریان جريان حق خدمات راه زمان عمل فكر مردم نام",
    "fr": """bat dos essai exterieur force mine mot naturel naturelle naturelles ouvert ouverte ouverts pan parole
        pièce retour sein stop tac tente tic valeur état été étés""",
    "hu": "búcsú hal",
    "id": "bapak bekerja bulan ibu kasus kata masalah rasa tahu waktu",
    "it": """ansa citta città consiglio cortesia futuro gente gruppo male mondo nome paese peccato piedi presa press
        registrazione stati tempo titolo uomo vita""",
    "nl": "alias recent",
    "pl": "go",
    "pt": """apoio baixo caminho conselho corrente direita estado grupo local logo meio noite nome número obra pessoas
        ponto pontos posição povo relação sistema tempo trabalhar trabalho valor verdade viagem zero área""",
    "ru": """белый вечер взгляд вид вода война вопрос время глаз голова голос город дверь дело деньги дом дорога друг
        душа жена женщина жизнь земля имя книга комната лицо люди мать машина место мир мира москва народ нога ночь окно
        отец писать плечо пол правда путь работа ребенок россия рука русский ряд свет сила слово советский стол сторона
        страна товарищ том улица утро человек""",
    "sv": "beslut rätt sex",
    "tr": "iş kaynak yüz",
    "vi": """anh bài bác bông bản bộ cao cha chuyện chính cuốn cây cô căn cơ duy dữ dạ hỏi lớn ngôi người ngọt nhà nhận
        pho quyết quyển quả răng sạch số thanh thường toà trước tấn việc xuống áng ý điều""",
}

_ADDITIONS = {
    "de": "beim fürs gibt's ans aufs bzw usw eigentlich einfach gestern lassen lässt",
    "fr": "faire faut hier très quelqu peux veux",
    "it": "molte fatta fatti può posso possono",
    "pl": "będę byłem byłam jesteś jesteśmy mojego mojej moich mną swój swoją swoich tę warto wczoraj",
    "pt": "ontem pra vamos vou",
    "ru": "вчера которую которым мою моей моего моих нашей нашего наших поэтому свои эта",
    "uk": """а або аж багато більше буде будуть в вже ваш ваша ваше ваші від вчора всі дуже за зараз зі і їй їм його
        йому кожен крім лише має мають мене мені між мій може можна моє мої моя мою на над нас наш наша наше наші не
        неї немає них ні ніж нього ось перед після по потім при просто саме свій своє свої свою себе собі сьогодні така
        таке такі там тебе теж тепер тим ті тільки то тобі того тоді той тому треба тут у хто цим цих ці цієї цього
        цьому цю ця через чому ще щоб я яка яке яких які якщо""",
    "vi": "chúng hãy hôm nay ta thể tuy đâu",
    "ko": """그리고 그것 그녀 그런 나는 나의 내가 너무 다시 더 또 많은 많이 모든 및 수 아주 어제 없는 오늘 위한
        이것 이런 있는 있다 잘 저는 정말 제가 좋은 대한 같은 통해""",
}

_FILLERS = {
    "en": """
        able actually added ago announce announced announcement announces announcing article available back bad based
        best better big come coming currently day days different easier easy example examples explained exploring find
        finding first five four give going good great guide hello help hi important intro introduce introduced
        introduces introducing introduction know last latest little look looking looks makes making meet
        month months needs new next ok part people possible post posts presenting put question quick released right say
        second simple small start started step steps sure take think thought thoughts three time tip tips today
        top try trying two understanding update updated updates uses wanted ways week weeks welcome year years yesterday
    """,
    "es": "artículo consejos guía introducción pasos presentamos presentando",
    "de": "anleitung artikel beitrag einführung schritt tipps vorstellung neuer neues",
    "fr": "article astuces conseils guide introduction nouvelle partie présentation",
    "pt": "apresentando artigo dicas guia introdução passo",
    "it": "articolo consigli guida introduzione nuova presentazione",
    "nl": "artikel deel handleiding inleiding introductie nieuw nieuwe tips",
    "pl": "artykuł część nowa nowy poradnik wprowadzenie wstęp",
    "ru": "введение знакомство новая новые обзор представляем статья",
    "tr": "bölüm giriş ipuçları rehberi yeni",
    "zh": "介绍 简介 浅谈 初探 关于 介紹 簡介 淺談 文章 问题 方法 一篇 例如 比如 下面 如下 一次 两个 几个 不同",
    "ja": "紹介 方法 記事 今回 場合 必要 利用 使用 感じ 自分 簡単 便利 使い方 可能 以下",
    "ko": "소개 방법",
}
FILLERS = {language: frozenset(words.split()) for language, words in _FILLERS.items()}
"""Words that count in a text, but are proposed as a new tag only within a phrase that the text repeats."""

BEFORE_VERBS = frozenset("to i you we they he she it can could will would should must might don't not".split())  # noqa: SIM905

_FOREIGN = "the and with your you this that from"  # English that turns up in any language, and is a word in none
_NAMES = set("bcdfghjlmnpqrtx")  # letters that are listed for the sake of `l'` and `d'`, but name things: C, R, X


@cache
def stopwords(language: str) -> frozenset[str]:
    """In lower case. `language` is an ISO 639-1 code."""
    if language in _OWN_LISTS:
        return frozenset(_OWN_LISTS[language].split())
    listed = stopwordsiso.stopwords(language) - set(_CONTENT_WORDS.get(language, "").split()) - _NAMES
    words = {word for word in listed if word[0].isalpha() and " " not in word}
    return frozenset(words.union(_ADDITIONS.get(language, "").split()))


def is_stopword(word: str, language: str) -> bool:
    """`word` is in lower case."""
    return word in stopwords(language) or word in _FOREIGN.split()
