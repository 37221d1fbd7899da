"""Words too common to say what a text is about."""

_ENGLISH = """
a about above after again against all almost along already also although always am among an and another any anyone
anything are aren't around as at be because been before being below between both but by can can't cannot could couldn't
did didn't do does doesn't doing don't done down during each either else enough etc even ever every few for from further
get gets getting got had has hasn't have haven't having he her here hers him his how however i i'd i'll i'm i've if in
into is isn't it its itself just let like lot made make many may maybe me might more most much must my myself need
neither no nor not now of off often on once one only onto or other others our ours out over own per please quite rather
really same see she should shouldn't since so some someone something still such than thanks that the their theirs them
then there these they they're thing things this those though through thus to too under until up upon us use used using
very via want was wasn't way we we'll we're we've well were what when where whether which while who whom whose why will
with within without won't would wouldn't yet you you'll you're you've your yours
"""

_CHINESE = """
的 了 和 是 在 我 有 就 不 也 都 而 及 与 着 或 之 其 这 那 你 他 她 它 们 个 上 下 中 为 以 于 对 从 到 被 把 让 给
向 等 很 会 能 要 将 还 又 再 更 最 但 并 则 即 所 由 来 去 说 做 用 地 得 吗 呢 吧 啊 么 该 此 各 每 已 才 只 如 若
时 后 前 里 一个 一些 一种 一样 一下 我们 你们 他们 它们 自己 大家 这个 那个 这些 那些 这样 那样 这种 这里 那么 什么
怎么 怎样 如何 为什么 因为 所以 因此 但是 不过 而且 并且 如果 虽然 或者 以及 然后 可以 可能 能够 应该 需要 已经 没有
不是 就是 还是 只是 对于 关于 通过 进行 使用 其中 其他 之后 之前 非常 比较 现在 时候 为了 由于 作为 所有 很多 这是
本文
"""

_RUSSIAN = """
а без бы был была были было быть в вам вас весь во вот все всё вы где да для до его ее её если есть еще ещё же за и из
или им их к как когда кто ли мне мы на над нам нас не него нет ни но о об он она они оно от очень по под при с со так
также там то тоже только тут ты у уже чем что чтобы эта эти это этот я
"""

STOPWORDS = frozenset((_ENGLISH + _CHINESE + _RUSSIAN).split())
