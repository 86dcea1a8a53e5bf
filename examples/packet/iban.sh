#!/bin/sh
# Checks the account numbers in a batch of payments, and totals it by country.
# Exit codes: 0 done, 1 wrong check digits, 2 malformed or empty input.
set -eu

# judge prints valid, invalid or malformed for one account number.
judge() {
	case $1 in
	*[!A-Z0-9]*) echo malformed && return ;;
	[A-Z][A-Z][0-9][0-9]???????????*) ;;
	*) echo malformed && return ;;
	esac
	body=${1#????}
	rest=$body${1%"$body"}
	remainder=0
	while [ -n "$rest" ]; do
		character=${rest%"${rest#?}"}
		rest=${rest#?}
		case $character in
		[0-9]) remainder=$(((remainder * 10 + character) % 97)) ;;
		*) remainder=$(((remainder * 100 + $(printf %d "'$character") - 55) % 97)) ;;
		esac
	done
	if [ "$remainder" -eq 1 ]; then echo valid; else echo invalid; fi
}

refuse() {
	echo "$2" >&2
	exit "$1"
}

self_test() {
	count=0
	while read -r account expected; do
		[ "$(judge "$account")" = "$expected" ] || refuse 1 "$account is not judged $expected"
		count=$((count + 1))
	done <"$1"
	echo "$count known answers hold"
}

totals() {
	[ -s "$1" ] || refuse 2 "$1 holds no payments"
	while IFS=, read -r account cents || [ -n "$account" ]; do
		case $cents in '' | *[!0-9]*) refuse 2 "$account: $cents is not an amount in cents" ;; esac
		case $(judge "$account") in
		invalid) refuse 1 "$account has wrong check digits" ;;
		malformed) refuse 2 "$account is not an account number" ;;
		esac
	done <"$1"
	awk -F, '{ sum[substr($1, 1, 2)] += $2 } END { for (c in sum) print c "," sum[c] | "sort" }' "$1"
}

case ${1-} in
self-test) self_test "$2" ;;
totals) totals "$2" ;;
*) refuse 2 "usage: iban.sh self-test|totals FILE" ;;
esac
