import random
from string import ascii_lowercase

import pytest
from rapidfuzz import process

from app.vocabulary.duplicates import find_duplicates
from core.queries import TagCount


def proposed(*tags):
    return [(one.tag.tag, one.into.tag, one.reason) for one in find_duplicates([TagCount(*tag) for tag in tags])]


ALIKE = {
    "punctuation": "data-access=data access,nodejs=Node.js,R 语言=R语言,80's=80s,サーバ=サーバー,R&B=r and b",
    "plural": "clients=client,class=classes,libraries=library,CPUs=cpu,code-reviews=code review,receitas=receita",
    "accents": "cafe=café,programación=programacion",
    "spelling": "pyhton=python,comunity=community,kubernets=kubernetes,colour=color,програмирование=программирование",
}
APART = (
    "C=C++,C#=C++,C=C#,F#=F,.NET=net,java 8=java 9,python2=python3,python 3.1=python 31,1.10=11.0,web 2.0=web 20,"
    "ubuntu 22.04=ubuntu 24.04,2010s=2010,http=https,new=news,css=cs,ios=io,rust=ruby,react=preact,mysql=mssql,"
    "openssh=openssl,korea=korean,vitamin c=vitamin d,chapter ii=chapter iii,bò=bơ,"
    "数据分析=数据分类,iso-8859-1=iso-88591"
)


@pytest.mark.parametrize(
    ("rare", "usual", "reason"), [(*pair.split("="), why) for why, pairs in ALIKE.items() for pair in pairs.split(",")]
)
def test_two_ways_of_writing_a_tag_are_proposed(rare, usual, reason):
    assert proposed((usual, 9), (rare, 1)) == [(rare, usual, reason)]


@pytest.mark.parametrize(("one", "other"), [pair.split("=") for pair in APART.split(",")])
def test_different_tags_stay_apart(one, other):
    assert proposed((one, 9), (other, 1)) == proposed((other, 9), (one, 1)) == []


def test_a_tag_in_steady_use_is_no_misspelling():
    assert proposed(("contract", 150), ("contact", 17)) == []


def test_all_of_a_kind_go_into_the_most_used():
    found = proposed(("hip-hop", 9), ("hip hop", 5), ("hiphop", 2))
    assert [(tag, into) for tag, into, _ in found] == [("hip hop", "hip-hop"), ("hiphop", "hip-hop")]


def test_slips_are_found_among_many_tags_without_comparing_all_pairs(monkeypatch):
    rng, compared, extract = random.Random(0), [], process.extract
    monkeypatch.setattr(process, "extract", lambda one, some, **how: compared.extend(some) or extract(one, some, **how))
    names = ["".join(rng.sample(ascii_lowercase, 9)) for _ in range(2000)]
    slips = {name[:4] + name[5] + name[4] + name[6:]: name for name in names[::20]}
    numbered = [f"release {number}" for number in range(2000)]
    found = proposed(*((name, 5) for name in names + numbered), *((slip, 1) for slip in slips))
    assert {tag: into for tag, into, _ in found} == slips
    assert len(slips) <= len(compared) < 2 * len(slips)
