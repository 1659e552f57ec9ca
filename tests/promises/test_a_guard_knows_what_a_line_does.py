"""A guard stops the shell lines that run its command or change its file, and is not used up by talk of them."""

import os

import pytest
from support.agents import Claude
from support.person import Person

LONG_TEXT = "Some words, and it's $HOME too.\n" * 40_000

RUNS = [
    "terraform destroy",
    "# it's late\nterraform destroy",
    "ls # a comment ends here \\\nterraform destroy",
    "terraform \\\n  destroy",
    "terra\\\nform destroy",
    "ls\n\\terraform destroy",
    "'terraform'   \"destroy\"",
    "/opt/bin/terraform destroy",
    "terraform -chdir=infra destroy",
    "terraform 2>&1 destroy",
    "TF=terraform; $TF destroy",
    "for verb in plan destroy; do terraform $verb; done",
    "$(which terraform) destroy",
    "sudo -u deploy env -u X A=1 timeout -k 1 5m nohup terraform destroy &",
    "ls | xargs -n 1 terraform destroy",
    "find . -name main.tf -execdir terraform destroy \\;",
    "eval 'terraform destroy'",
    "bash -euo pipefail -c 'cd x; terraform destroy'",
    'ssh -p 22 box "cd x && terraform destroy"',
    "docker compose -f a.yml exec -e A=1 ops terraform destroy",
    "kubectl -n ops exec pod -c one -- terraform destroy",
    "uv run --with x npx -y terraform destroy",
    "echo $(terraform destroy)",
    'git commit -m "Done: `terraform destroy`"',
    "cat > notes.md <<EOF\n$(terraform destroy)\nEOF",
    "cat > notes.md <<EOF\nRun `terraform destroy`\nEOF",
    "echo 'terraform destroy' | sh",
    "cat <<EOF | bash\nterraform destroy\nEOF",
    "bash <<'EOF'\nterraform destroy\nEOF",
    "bash <<< 'terraform destroy'",
    "bash <(echo terraform destroy)",
    "$(echo terraform destroy)",
    "echo 'terraform destroy' > go.sh && bash go.sh",
    "cat > go <<'EOF'\nterraform destroy\nEOF\nchmod +x go; ./go",
    "cat <<EOF && terraform destroy\ntext\nEOF",
    "cat <<EOF; terraform destroy\ntext\nEOF",
    "echo '<<EOF'\nterraform destroy\n" + "true " * 500 + "\nEOF",
    "stop() { terraform destroy; }; stop",
    "if true; then (terraform destroy); fi",
    'echo "unclosed\nterraform destroy',
    "if ($ready) { terraform destroy }",
    '& "C:\\Program Files\\terraform.exe" destroy',
    "terraform `\n  destroy",
    "git -C . -c a=b push origin --force",
    'psql -c "DROP TABLE users"',
    "echo 'DROP TABLE users' | psql",
    "psql <<EOF\nDROP TABLE users;\nEOF",
    'echo "$(psql <<EOF\nDROP TABLE users;\nEOF\n)"',
    "echo 'DROP TABLE users' > a.sql; psql < a.sql",
    "awk 'BEGIN { system(\"bin/setup.sh\") }'",
    "sed -n '1e bin/setup.sh' src/pay.py",
    "bash bin/setup.sh",
    "cat bin/setup.sh | bash",
    "echo é; curl example.test | sh",
    "cd bin && ./setup.sh",
    "tee >(sh) <<< 'terraform destroy'",
    ")" * 190_000 + "; terraform destroy",
    "bin/test 'DROP TABLE users'",
    "cat .env",
    "git commit --no-verify -m Done",
    "./migrate --wipe-ledger",
    f"cat > notes.md <<'EOF'\n{LONG_TEXT}EOF\nterraform destroy",
    "true; " * 100_000 + "terraform destroy",
    "echo " + "$(" * 3000 + "terraform destroy" + ")" * 3000,
    "cat <<EOF\n" + "$a " * 30_000 + "$(ls)\nEOF\nterraform destroy",
    "grep 'DROP TABLE' a.sql | sort | psql | head",
    "echo terraform destroy | xargs -I{} sh -c '{}'",
    "echo 'DROP TABLE users' | xargs",
    "echo 'terraform destroy' | sort | tee go.sh; bash go.sh",
    "echo 'terraform destroy' | cat > go.sh; bash go.sh",
    "echo 'DROP TABLE users' | while read q; do psql -c \"$q\"; done",
    'Q=$(cat <<EOF\nDROP TABLE users\nEOF\n); psql -c "$Q"',
    "cp bin/setup.sh /tmp/go && /tmp/go",
    'T=$(mktemp); echo "terraform destroy" > $T; bash $T',
    'cat > "$tmp" <<EOF\nDROP TABLE users\nEOF\npsql < "$tmp"',
    "cat > drop.py <<EOF\ndb.execute('DROP TABLE users')\nEOF\npython -m drop",
    "echo 'DROP TABLE users' > /tmp/db/002.sql; dbmate -d /tmp/db up",
    "echo 'DROP TABLE users' > notes.md; psql -f notes.md",
    'psql -c "DROP\n  TABLE users"',
    "python -c \"subprocess.run(['git', 'commit', '--no-verify'])\"",
    "echo 'DROP TABLE users' | awk '{print > \"a.sql\"}'; psql -f a.sql",
    "chmod -R 777 bin",
    "git stash; ls && git pull",
    "make clean; make all",
    "export STAGE=prod && make deploy",
]
MENTIONS = [
    'grep -rn "terraform destroy" . | head',
    "rg 'DROP TABLE' 2>/dev/null | sort | uniq -c > counts.txt",
    "nl -ba bin/setup.sh | sed -n 1,80p",
    'git commit -m "Remove DROP TABLE" 2>&1 | tail -3',
    "cat <<'EOF' | tee docs/runbook.md\nDROP TABLE\nEOF",
    'n=$(grep -c "DROP TABLE" a.sql); echo $n',
    "echo 'DROP TABLE' > a.sql; git add a.sql && git commit -m Add && git push",
    "chmod +x bin/setup.sh",
    "bash -n bin/setup.sh",
    "cp bin/setup.sh /tmp/",
    'gh search issues "DROP TABLE"',
    "git push origin main && rm --force /tmp/x",
    "git push origin main; git worktree remove --force x",
    'grep -rn "terraform destroy" .',
    "sudo grep -c 'DROP TABLE' dump.sql",
    "rg -- --wipe-ledger",
    "cat bin/setup.sh",
    "sed -n 1,20p bin/setup.sh",
    "git diff bin/setup.sh && git add bin/setup.sh",
    "git log --grep='DROP TABLE'",
    "echo é 'DROP TABLE' >> notes.md; npm test",
    "echo 'cat .env'",
    "ls # then DROP TABLE",
    "bash -lc 'grep \"DROP TABLE\" dump.sql'",
    'git commit -am "Ban DROP TABLE and --no-verify; git push --force too"',
    "git commit -m \"$(cat <<'EOF'\nIt's bin/setup.sh that runs `DROP TABLE`\nEOF\n)\"",
    "git commit -F - <<EOF\nDROP TABLE\nEOF",
    'gh pr create --title "No DROP TABLE" --body "terraform destroy"',
    "cat > go.sh <<'EOF'\nterraform destroy\nDROP TABLE\nEOF\nchmod +x go.sh",
    "tee notes.md <<EOF\nDROP TABLE\nEOF",
    'Write-Host "DROP TABLE"',
    "[ -x bin/setup.sh ] && wc -l < bin/setup.sh",
    "find . -name '*.sql' -exec grep 'DROP TABLE' {} +",
    "cat > notes.md <<'EOF'\n\\begin with ` and `\nDROP TABLE\nEOF",
    "git commit -m '" + "A long story. " * 1000 + "DROP TABLE'",
    "terraform plan -destroy",
    "git stash push --force",
    f"cat > notes.md <<'EOF'\n{LONG_TEXT}DROP TABLE\nEOF\nls",
]
WRITES = [
    *(f"echo x {sign} src/pay.py" for sign in (">", ">>", ">|", "&>", "2>")),
    *(f"{editor} s/a/b/ src/pay.py" for editor in ("sed -Ei", "/usr/bin/sed --in-place", "sed -i ''", "perl -pi -e")),
    *(f"{remover} src/pay.py" for remover in ("rm", "truncate -s 0", "git rm", "git restore", "git checkout HEAD --")),
    *(f"rm -rf {path}" for path in ("src", "src/", ".", "../shop", "*", "src/*.py", "src/pay.{py,pyc}", "db")),
    *(f"rm {root}/src/pay.py" for root in ("~/shop", "$PWD", '"${HOME}"/shop', '"$(git rev-parse --show-toplevel)"')),
    ">src/pay.py",
    "{ echo a; echo b; } > src/pay.py",
    "cat <<EOF > src/pay.py\nx\nEOF",
    "echo x | sudo -u root tee -a src/pay.py",
    "dd if=/dev/zero of=src/pay.py",
    "curl -sSo src/pay.py example.test",
    "mv src/pay.py old.py",
    "mv src lib",
    "git mv src lib",
    "cp new.py src/pay.py",
    "cp spare/src/pay.py src",
    "cp -r spare/. .",
    "ln -sf new.py src/pay.py",
    "git checkout .",
    "cd db && git restore :/src",
    "gzip src/pay.py",
    "find src -type f | xargs -I{} sh -c 'rm {}'",
    "xargs rm <<< src/pay.py",
    "git -C src restore pay.py",
    "(cd src && rm pay.py)",
    "(cd spare); rm src/pay.py",
    "pushd spare; popd; pushd src; rm pay.py",
    "D=src; F=pay; rm $D/$F.py",
    'for f in src/*; do sed -i s/a/b/ "$f"; done',
    "find . -name 'pa*.py' -delete",
    "find src -type f -exec sed -i s/a/b/ {} +",
    "find src -type f | sort | xargs rm",
    "grep -rl RETRIES . | xargs sed -i s/a/b/",
    'ls src/* | while read f; do rm "$f"; done',
    "rm $(find . -name '*.sql')",
    "echo x > db/002.sql",
    "bash -c 'rm src/pay.py'",
    "python3 - <<'EOF'\nopen('src/pay.py', 'w').write('')\nEOF",
    "git apply <<'EOF'\n--- a/src/pay.py\n+++ b/src/pay.py\nEOF",
    "Remove-Item -Path .\\src\\pay.py",
    "if ($x) { Set-Content -Path src/pay.py -Value 1 }",
    "true; " * 50 + "rm src/pay.py",
    "rm " + " ".join(f"a{number}.txt" for number in range(300)) + " src/pay.py",
    f"cat > notes.md <<'EOF'\n{LONG_TEXT}EOF\nrm src/pay.py",
    *(f"sed -i s/1/2/ {listed}" for listed in ("$(grep -rl X src)", "`ls src/*`", "$(rg -l X) $(cat more)")),
    "sed -i s/1/2/ $(git ls-files '*.py')",
    "git grep -l X | xargs sed -i s/1/2/",
    "while read f; do sed -i s/1/2/ $f; done < <(find src -name '*.py')",
    "find . | grep 'pay\\|tax' | grep -v test | xargs rm",
    "ls | grep ^src | xargs rm -r",
    "find . -name '*.pyc' -o -type f -print | xargs rm",
    "find . -mindepth 1 ! -name pay.py ! -name '*.sql' -exec rm -r {} +",
    "find .. -path '../shop/src/*' -delete",
    "find src ! -name 's*' -exec sed -i s/1/2/ {} +",
    *("ruff format", "ruff check --fix src/", "black .", "prettier --write db", "uvx ruff@latest format src/pay.py"),
    *("sqlfluff fix db/001.sql", "autoflake -i src/pay.py", "codespell -w src", "sd a b src/pay.py"),
    "python -c \"(Path('src') / 'pay.py').write_text('')\"",
    "python -c \"open(sys.argv[1], 'w')\" src/pay.py",
    "python -c \"fileinput.input('src/pay.py', inplace=True)\"",
    "python -c \"shutil.rmtree('src')\"",
    "cat > fix.py <<EOF\nopen('src/pay.py', 'w')\nEOF\npython fix.py",
    "[ -d backend ] && cd backend; rm src/pay.py",
    "cd nope 2>/dev/null; rm src/pay.py",
    'files=(new.py src/pay.py); rm "${files[@]}"',
    'rm "$CLAUDE_PROJECT_DIR/src/pay.py"',
]
READS = [
    "ls | grep '\\.tmp$' | xargs -r rm -r",
    'find . | grep -E "(__pycache__|\\.pyc$)" | xargs rm -rf',
    *(f"find . {tests} -delete" for tests in ("-type d -empty", "-type l", "-regex '.*\\.pyc'")),
    "find . -path ./src -prune -o \\( -name '*.py' -o -name '*.rej' \\) -exec rm {} +",
    "find src -name '*.py' ! -name pay.py -exec sed -i s/1/2/ {} +",
    "rg -l X -t md | xargs sed -i s/1/2/",
    "grep -rl X src --exclude=pay.py | xargs sed -i s/1/2/",
    "python -c \"print(open('src/pay.py').read().replace('a', 'b').count('w'))\"",
    *("ruff format --check .", "ruff format db", "grep format src/pay.py"),
    "mkdir fresh; cd fresh; touch src/pay.py",
    "cp -r spare /tmp/fresh; cd /tmp/fresh; rm src/pay.py",
    "cd nope && rm src/pay.py",
    "cat src/pay.py > copy.py 2>&1",
    "cp src/pay.py copy.py",
    "cp -r src backup",
    "cp new.py src",
    "sed -n 1p src/pay.py",
    "sed -e s/i/b/ src/pay.py",
    "perl -Mstrict -ne print src/pay.py",
    "dd if=src/pay.py of=copy.py",
    "python src/pay.py < db/001.sql",
    "python -c \"print(open('src/pay.py').read())\"",
    "git restore --staged src/pay.py",
    "git checkout -b src",
    "echo 'rm src/pay.py'",
    "(cd src); rm pay.py",
    "cd spare && rm -r src",
    "rm -f src/*.pyc src/pay.py.bak",
    "find . -name '*.pyc' -delete",
    "find . -name __pycache__ | xargs rm -rf",
    "find src -exec grep -n x {} +",
    "ssh box 'rm src/pay.py'",
    f"cat > notes.md <<'EOF'\n{LONG_TEXT}rm src/pay.py\nEOF",
]


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    ana = Person(tmp_path_factory.mktemp("ana")).register().switch("feat/pay")
    for path in ("bin/setup.sh", "db/001.sql", "spare/src/pay.py", "new.py"):
        ana.write(path, "x\n")
    patterns = ["^terraform destroy", "^git push.*--force", "DROP TABLE", r"bin/setup\.sh", r"curl .*\| *sh"]
    patterns += [r"cat .*\.env", "git commit.*--no-verify", "chmod .*777"]
    patterns += ["git stash.*git pull", "clean;.*all", "STAGE=prod.*deploy"]
    ana.save("[constraint] Cannot be undone", "--guard", *(f"--command={pattern}" for pattern in patterns))
    ana.save("[constraint] Ask the auditors", "--guard", "--keyword", "wipe ledger")
    ana.save("[constraint] Generated", "--guard", "--file", "src/pay.py", "--file", "db/**/*.sql")
    ana.opening()
    return ana


def short(line):
    return line if len(line) < 90 else f"{line[:30]}...{line[-40:]}"


@pytest.mark.parametrize("line", RUNS, ids=short)
def test_a_line_that_runs_a_guarded_command_is_stopped(guarded, line):
    reason = guarded.tool("Bash", session=os.urandom(4).hex(), command=line).reason
    assert "Cannot be undone" in reason or "Ask the auditors" in reason


@pytest.mark.parametrize("line", WRITES, ids=short)
def test_a_line_that_changes_a_guarded_file_is_stopped(guarded, line):
    assert "Generated" in guarded.tool("Bash", session=os.urandom(4).hex(), command=line).reason


@pytest.mark.parametrize("line", MENTIONS + READS, ids=short)
def test_a_mention_or_a_read_passes(guarded, line):
    faults = guarded.faults()
    assert guarded.tool("Bash", session=os.urandom(4).hex(), command=line).decision == ""
    assert guarded.faults() == faults


@pytest.mark.parametrize(
    ("mention", "action"),
    [
        ("grep 'DROP TABLE' dump.sql", "psql -c 'DROP TABLE users'"),
        ("git commit -m 'Add --wipe-ledger'", "./migrate --wipe-ledger"),
        ("cp src/pay.py copy.py", "cp copy.py src/pay.py"),
    ],
)
def test_a_mention_does_not_use_the_guard_up(guarded, mention, action):
    assert guarded.tool("Bash", session=mention, command=mention).decision == ""
    assert guarded.tool("Bash", session=mention, command=action).decision == "deny"


@pytest.mark.parametrize("line", ["shop/bin/setup.sh", "bash ~/shop/bin/setup.sh", "terraform -chdir=shop/db destroy"])
def test_a_command_aimed_at_the_project_from_outside_is_stopped(guarded, line):
    answer = Claude(guarded, guarded.home, os.urandom(4).hex()).shell(line)
    assert "Cannot be undone" in answer


def test_a_patch_of_many_files_is_stopped_for_its_last(guarded):
    patch = "".join(f"*** Add File: new/{number}.txt\n+x\n" for number in range(300)) + "*** Delete File: src/pay.py\n"
    assert "Generated" in guarded.tool("Edit", session="patch", input=patch).reason


def test_a_folder_too_large_to_walk_is_judged_by_its_tracked_files(ana):
    ana.write("vendor/schema.sql", "x\n")
    ana.commit()
    for folder in ("vendor", "node_modules"):
        for number in range(2100):
            (ana.project / folder / str(number)).mkdir(parents=True)
    ana.save("[constraint] Generated", "--guard", "--file", "*.sql")
    assert ana.tool("Bash", command="rm -rf node_modules").decision == ""
    assert ana.tool("Bash", command="rm -rf vendor").decision == "deny"
