# The tour, which run.sh sources: it runs each lesson in brief, then tabulates the verdicts.
folder=build/bin
reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT

first=${lessons%%[[:space:]]*}
build "$first"
"$folder/$first" --terms
echo

worst=0
for lesson in $lessons; do
  status=0
  "$folder/$lesson" --brief --csv "$reports/$lesson" "$@" || status=$?
  if ((status == 2)); then exit 2; fi
  if ((status > worst)); then worst=$status; fi
  echo
  if [[ $lesson == "$first" ]]; then build lessons; fi # there is now something to read meanwhile
done

verdicts=(pass bug-shown bug-hidden logic-bug gave-up rounded skipped fail)
row() { printf '%-15s%-9s%5s%11s%12s%11s%9s%9s%9s%6s\n' "$@"; }
row lesson backend "${verdicts[@]}"
for lesson in $lessons; do
  report=$reports/$lesson
  if [[ ! -f $report ]]; then
    row "$lesson" error
    continue
  fi
  counts=()
  for verdict in "${verdicts[@]}"; do counts+=("$(grep -c ",$verdict\$" "$report" || true)"); done
  row "$lesson" "$(tail -n 1 "$report" | cut -d, -f2)" "${counts[@]}"
done
cat <<END

The table counts each lesson's variants. Only fail means that something is broken: the bugs are on purpose.
Next: read docs/lessons/$first.md, and run ./run.sh $first beside it.
END
exit "$worst"
