"""Words that fill any prompt or error, whatever it is about. A project's notes are too few to show which those are."""

from __future__ import annotations

from kb_recall.index import terms

# They say nothing of the subject.
_TALK = frozenset(
    terms.stems(
        """actually ahead already alright always another anything anyway around back better bit cannot carry come
        continue cool done else even ever every everything explain figure fine first get give go going good got great
        happen hello help hey hi hmm idea know later lgtm like look lot make many may maybe mean might much must need
        never next nice nothing oh ok okay one perfect possible pretty probably proceed quick quite really right say
        see seem since somehow something sometimes sorry sound still stuff sure take tell thank thing think thought
        today try understand want way well whether wonder wrong yeah yep yes yesterday yet"""
    )
)
# They say a little, but only beside a word that says more.
_CHORES = frozenset(
    terms.stems(
        """add added branch broken bug build call change check clean code commit create delete diff edit error fail
        failure file find finish fix function implement issue keep last line lint list merge message method move new
        open pass plan pr problem pull push read refactor remove rename repo rerun revert review run running set show
        start status step stop suite summarize test undo update use used work write"""
    )
) | frozenset("测试 运行 提交 继续 修改 代码 文件 问题 テス スト 実行 修正 コミ ミッ ット 테스 스트 실행 커밋".split())  # noqa: SIM905
_IN_ANY_ERROR = frozenset(
    terms.stems(
        """actual argument assert assertion assertionerror attribute attributeerror bash command compile defined
        directory equal err errno exception exit exited expect false fatal found keyerror module name nameerror none
        npm null object received recent return sh string syntax syntaxerror traceback true type typeerror undefined
        unexpected value valueerror warning"""
    )
)
_PARTICLES = frozenset("的了吗呢吧啊我你是在把请这那个一下么什为和就也都帮看好谢")
CHORE_WEIGHT = 0.4  # where a word that no note has weighs 1


def most_weight(term: str, *, in_error: bool) -> float:
    """The most that this term may weigh, however rare it is among the notes."""
    if term in _TALK or (len(term) <= 2 and term.isascii() and (len(term) == 1 or term.isdigit())):
        return 0
    if terms.is_unspaced(term[0]) and term not in _CHORES and any(map(_is_grammar, term)):
        return CHORE_WEIGHT / 3 * (not all(map(_is_grammar, term)))
    return CHORE_WEIGHT if term in _CHORES or (in_error and term in _IN_ANY_ERROR) else 1


def _is_grammar(character: str) -> bool:
    return character in _PARTICLES or "\u3040" <= character <= "\u309f"  # hiragana
