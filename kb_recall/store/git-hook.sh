#!/bin/sh
# Written by recall, which will replace it. Your own hooks go in .git/hooks, or wherever your core.hooksPath says.
name=${0##*/}
git_dir=${0%/*/*}
recall=@@recall
[ -x "$recall" ] || recall=$(command -v recall)

own_folder=$git_dir/hooks
while IFS= read -r folder; do
    case $folder in
    "" | */recall-hooks) ;;
    *) own_folder=$folder ;;
    esac
done <<END
$(git config --type=path --get-all core.hooksPath)
END
own_hook=$own_folder/$name

has_removed_lines() {
    git diff --numstat --no-renames ORIG_HEAD HEAD -- 2>/dev/null | cut -f2 | grep -qv '^0$'
}

has_new_feature() {
    git diff --name-only --no-renames --diff-filter=A ORIG_HEAD HEAD -- 2>/dev/null | grep -qi '/readme\.md"*$'
}

if [ "$name" = pre-push ]; then
    updates=$(cat)
    if [ -z "$updates" ]; then
        :
    elif [ -x "$recall" ]; then
        printf '%s\n' "$updates" | "$recall" git-hook pre-push "$git_dir" "$1" || exit
    else
        echo "recall was not found, so this push cannot be checked for secrets. To push anyway, add --no-verify." >&2
        exit 1
    fi
    [ -x "$own_hook" ] || exit 0
    printf '%s' "${updates:+$updates
}" | "$own_hook" "$@"
    exit
fi

if [ "$name" = post-merge ] || [ "$name $1" = "post-rewrite rebase" ]; then
    if [ -x "$recall" ] && { has_removed_lines || has_new_feature; }; then
        "$recall" git-hook after-pull "$git_dir" </dev/null
    fi
fi
[ -x "$own_hook" ] || exit 0
exec "$own_hook" "$@"
