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
    **dict.fromkeys(("black", "isort", "rustfmt"), ""),
    "touch": "-r -d -t --reference --date",
    "truncate": "-s -r --size --reference",
    "shred": "-n -s",
}
POWERSHELL_WRITERS = ("set-content", "add-content", "clear-content", "out-file", "new-item", "tee-object")

# Each writes its operands if it is given this letter as an option.
IN_PLACE_LETTERS = {
    **dict.fromkeys(("sed", "gsed", "awk", "gawk", "perl", "ruby", "yq", "clang-format", "autopep8", "yapf"), "i"),
    **dict.fromkeys(("gofmt", "goimports", "shfmt", "prettier"), "w"),
}
# With any program, these mean that it writes its operands, or the file named next.
IN_PLACE_OPTIONS = ("--fix", "--write", "--in-place", "--inplace")
OUTPUT_OPTIONS = ("-o", "--output", "--out", "--outfile", "--output-file", "--output-document", "-OutFile")
