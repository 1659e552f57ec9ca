"""Words that fill any prompt or error, whatever it is about. A project's notes are too few to show which those are."""

from __future__ import annotations

from kb_recall.index import terms
from kb_recall.store.unspaced import is_unspaced

# They say nothing of the subject. The Korean ones are mostly pairs from verb endings, which no stop word list has.
_TALK = frozenset(
    terms.stems(
        """actually ahead already alright another anything anyway around better bit carry come continue cool done
        else even ever everything explain figure fine give go going good got great happen hello help hey hi hmm
        idea instead know later lgtm like look lot make may maybe mean might much must need nice oh ok okay
        perfect possible pretty probably proceed quite really say see seem somehow something sorry still stuff
        sure take tell thank thing think thought today try understand want way well whether wonder yeah yep yes
        yesterday yet
        합니 입니 습니 됩니 니다 니까 세요 에요 예요 어요 아요 해요 해주 주세 아니 니에 하는 원하 그건 제가 감사 사합
        이건 내가"""
    )
)
# They say a little, but only beside a word that says more.
_CHORES = frozenset(
    terms.stems(
        """add always back branch broken bug build call cannot change check clean code commit create delete diff edit
        error every fail failure file find finish first fix function get implement issue keep last line lint main
        many master merge method move never new next nothing one open pass plan pr problem project pull push quick
        read rebase refactor remove rename repo rerun revert review right run set show since sound start status
        step stop suite summarize test undo unit update use work write wrong
        测试 检查 状态 运行 提交 继续 修改 代码 文件 问题 テス スト 実行 修正 コミ ミッ ット 테스 스트 실행 커밋"""
    )
)
_IN_ANY_ERROR = frozenset(
    terms.stems(
        """access actual argument assert assertionerror assign attribute attributeerror bash command compile defined
        details directory equal err errno exception exit expect false fatal found git keyerror module name
        nameerror none npm null object parent property received recent replace repository return sh string syntax
        syntaxerror traceback true type typeerror undefined unexpected value valueerror warning"""
    )
)
_PARTICLES = frozenset("的了吗呢吧啊我你是在把请这那个一下什么为和就也都帮看好谢不没想要")
FULL_WEIGHT = 1  # of a telling word that no note has
CHORE_WEIGHT = 0.4
GRAMMAR_WEIGHT = 0.1


def most_weight(term: str, *, in_error: bool) -> float:
    """The most that this term may weigh, however rare it is among the notes."""
    if term in _TALK:
        return 0
    if is_unspaced(term[0]) and any(map(_is_grammar, term)):
        return 0 if all(map(_is_grammar, term)) else GRAMMAR_WEIGHT
    if len(term) == 1 or (len(term) == 2 and term.isdigit()):  # in an error, a line number or a count
        return 0 if in_error else CHORE_WEIGHT
    if term in _CHORES or (in_error and term in _IN_ANY_ERROR):
        return CHORE_WEIGHT
    return FULL_WEIGHT


def _is_grammar(character: str) -> bool:
    return character in _PARTICLES or "\u3040" <= character <= "\u309f"  # hiragana
