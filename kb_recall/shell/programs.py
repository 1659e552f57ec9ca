"""The programs that are known to change files, in lower case. PowerShell's come after the others."""

FOLDER_CHANGERS = ("cd", "pushd", "chdir", "set-location", "sl", "push-location")
REMOVERS = ("rm", "rmdir", "trash", "remove-item", "ri", "del", "erase", "rd")
MOVERS = ("mv", "move-item", "move", "rename-item", "ren")
COPIERS = ("cp", "ln", "install", "rsync", "scp", "copy-item", "copy")
PATCHERS = ("patch", "apply_patch")
COMPRESSORS = ("gzip", "gunzip", "bzip2", "xz")  # they remove the original
GIT_WRITERS = ("rm", "mv", "checkout", "restore", "clean", "stash", "apply")

# Each writes all its operands. The text lists its options that take a value.
WRITERS = {
    **dict.fromkeys(("tee", "sponge", "unlink", "dos2unix", "unix2dos", "ed", "ex", "vi", "vim", "nvim", "nano"), ""),
    "sd": "-f -n",
    "touch": "-r -d -t --reference --date",
    "truncate": "-s -r --size --reference",
    "shred": "-n -s",
}
POWERSHELL_WRITERS = ("set-content", "add-content", "clear-content", "out-file", "new-item", "tee-object")

# Each rewrites its operands, which may be folders.
FORMATTERS = ("black", "isort", "rustfmt", "pyupgrade")
# Each does so if it is given this letter as an option.
IN_PLACE_LETTERS = {
    **dict.fromkeys(("sed", "gsed", "awk", "gawk", "perl", "ruby", "yq", "clang-format"), "i"),
    **dict.fromkeys(("autopep8", "autoflake", "docformatter", "yapf"), "i"),
    **dict.fromkeys(("gofmt", "goimports", "shfmt", "prettier", "codespell", "typos"), "w"),
}
# Any program does so with one of these.
IN_PLACE_OPTIONS = ("--fix", "--write", "--in-place", "--inplace", "--write-changes", "--update-all", "--autocorrect")
IN_PLACE_VERBS = ("fix", "format", "fmt")
# In a folder, these change only the files with such endings. Others are taken to change every file.
FORMATS = {
    **dict.fromkeys(("ruff", "black", "isort", "autopep8", "autoflake", "docformatter", "yapf"), "pyi?|ipynb"),
    **dict.fromkeys(("go", "gofmt", "goimports"), "go"),
    **dict.fromkeys(("cargo", "rustfmt"), "rs"),
    **dict.fromkeys(("terraform", "tofu"), "tf|tfvars|hcl"),
    "eslint": "[cm]?[jt]sx?|vue|svelte",
}
# With any program, these name a file that it writes.
OUTPUT_OPTIONS = ("-o", "--output", "--out", "--outfile", "--output-file", "--output-document", "-OutFile")
# With any program, these name the folder that it works in.
FOLDER_OPTIONS = ("-C", "-chdir", "--chdir", "--directory", "--project-directory", "--dir", "--cwd", "--prefix")

INTERPRETER = r"python[\d.]*|py|node|deno|bun|ruby|perl|php|g?awk"
_ARGUMENTS = r"(?:[^()\n]|\((?:[^()\n]|\([^()\n]{0,200}\)){0,200}\)){0,200}"  # they end where their call does
CODE_THAT_WRITES = (
    r"write_(?:text|bytes)|(?:write|append|copy)File|File\.(?:write|delete)|file_put_contents|shutil\.|rmtree|rmSync"
    r"|rm_rf?\b|unlink|os\.(?:remove|replace)|rename|inplace ?= ?(?:True|1)"
    rf"""|open\({_ARGUMENTS}['"](?:[wax][bt]?\+?|rb?\+|>>?)['"]"""
)
