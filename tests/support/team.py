"""Several people with clones of one code repository, sharing a KB through a bare repository."""

from support.person import Person


def team(folder, *names, branch="feat/pay"):
    """The first person shares and the others join. Returns the remote, then the people."""
    first = Person(folder / "0", names[0]).register().switch(branch)
    remote = folder / "kb.git"
    first.git("init", "-q", "--bare", remote)
    first.recall("init")
    first.recall("share", remote, "--yes")
    people = [first]
    for number, name in enumerate(names[1:], 1):
        people.append(Person(folder / str(number), name, clone_of=first.project).register().switch(branch))
        people[-1].recall("join", remote, "--yes")
    return remote, *people


def with_code_remote(person, remote):
    """Gives the person's code an `origin`, and pushes the trunk there."""
    person.git("init", "-q", "--bare", "-b", "main", remote)
    person.git("--git-dir", remote, "config", "uploadpack.allowFilter", "true")
    person.git("remote", "add", "origin", remote)
    person.git("push", "-q", "origin", "main")
    return remote


def team_on_the_codes_remote(folder, *names, branch="feat/pay"):
    """As `team`, with one repository for the code and the KB."""
    first = Person(folder / "0", names[0]).register().switch(branch)
    remote = with_code_remote(first, folder / "code.git")
    first.recall("init")
    first.recall("share", "--yes")
    people = [first]
    for number, name in enumerate(names[1:], 1):
        people.append(Person(folder / str(number), name, clone_of=remote).register().switch(branch))
        people[-1].recall("join", "--yes")
    return remote, *people


def take_in(person, reach="NOTHING", code=0):
    """What follows a fetch of the code, without the wait for a background job."""
    program = (
        "from kb_recall import git; from kb_recall.cli import terminal; from kb_recall.sharing import taking_in;"
        f"taking_in.take_in(terminal.open_index(with_arrivals=False), git.Reach.{reach})"
    )
    return person.run(person.scripts / "python", "-c", program, code=code).stderr


def shared_files(person):
    """What a clone holds, which is the same for everyone once all have synced."""
    names = person.git("ls-files", "-z", cwd=person.kb).split("\0")[:-1]
    return {name: (person.kb / name).read_bytes() for name in names}


def sync_all(*people):
    for person in (*people, *people[:-1]):
        person.recall("sync")
    assert all(shared_files(person) == shared_files(people[0]) for person in people)


def on_remote(person, remote, *arguments):
    """Git's output in a bare repository."""
    return person.git("--git-dir", remote, *arguments)


def files_on(person, remote, branch="HEAD"):
    return on_remote(person, remote, "ls-tree", "-r", "--name-only", branch).split("\n")


def history_on(person, remote):
    """Everything that anyone who clones the remote can read."""
    return on_remote(person, remote, "log", "--all", "-p", "-m")


def slow_down(person, remote, seconds=1.5):
    """Have a bare repository take this long over each push."""
    person.write_script(remote / "hooks/pre-receive", f"sleep {seconds}")
