"""How a feature's work reached a trunk. `finish` records it in the feature's front matter."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # every hook loads this file, and few read a README
    from kb_recall.store.front_matter import FrontMatter

MERGED_BRANCHES_KEY = "merged_branches"  # names that have gone to other work since
COMMITS_KEY = "merged_as"
PULL_REQUESTS_KEY = "pull_requests"


class Landing(NamedTuple):
    commits: tuple[str, ...] = ()  # the merge or squash commit; each commit, where they went in one by one
    pull_requests: tuple[str, ...] = ()  # numbers, in digits

    @classmethod
    def recorded_in(cls, matter: "FrontMatter") -> "Landing":
        commits = [commit.lower() for commit in matter.items(COMMITS_KEY)]
        numbers = [number.lstrip("#!") for number in matter.items(PULL_REQUESTS_KEY)]
        return cls(tuple(commits), tuple(numbers))

    def joined_with(self, other: "Landing") -> "Landing":
        commits = dict.fromkeys(self.commits + other.commits)
        numbers = dict.fromkeys(self.pull_requests + other.pull_requests)
        return Landing(tuple(commits), tuple(numbers))

    def written_in(self, readme_text: str) -> str:
        """The README with this in its front matter, in place of what that records."""
        from kb_recall.store import front_matter

        recorded = Landing.recorded_in(front_matter.parse(readme_text))
        fields = (
            (COMMITS_KEY, self.commits, recorded.commits),
            (PULL_REQUESTS_KEY, self.pull_requests, recorded.pull_requests),
        )
        for key, new, old in fields:
            if new and new != old:
                readme_text = front_matter.with_field(readme_text, key, list(new))
            elif old and not new:
                readme_text = front_matter.without_field(readme_text, key)
        return readme_text

    def in_words(self) -> str:
        """Such as `1a2b3c4, PR #12`. Empty if nothing is known."""
        parts = [commit[:7] for commit in self.commits[:1]]
        if len(self.commits) > 1:
            parts[0] += f" and {len(self.commits) - 1} more"
        parts += [f"PR #{number}" for number in self.pull_requests]
        return ", ".join(parts)
