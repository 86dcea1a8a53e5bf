function judge(account,    text, i, value, remainder) {
	if (account !~ /^[A-Z][A-Z][0-9][0-9][A-Z0-9]*$/ || length(account) < 15) return "malformed"
	text = substr(account, 5) substr(account, 1, 4)
	for (i = 1; i <= length(text); i++) {
		value = index("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", substr(text, i, 1)) - 1
		remainder = (remainder * (value < 10 ? 10 : 100) + value) % 97
	}
	return remainder == 1 ? "valid" : "invalid"
}
judge($1) != $2 { print $1 " is not judged " $2; failed = 1 }
END { if (failed) exit 1; print NR " known answers hold" }
