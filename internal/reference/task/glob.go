package task

import "slices"

// Match reports whether a glob matches the whole of a relative path. It knows
// *, ?, […] and [!…]. A * crosses slashes, and an unclosed [ is literal.
func Match(glob, path string) bool {
	pattern, name := []rune(glob), []rune(path)
	// Only the last star need ever take more, which keeps any pattern quick.
	star, taken := -1, 0
	p := 0
	for n := 0; n < len(name); {
		if p < len(pattern) && pattern[p] == '*' {
			p++
			star, taken = p, n
		} else if width := matchOne(pattern[p:], name[n]); width > 0 {
			p, n = p+width, n+1
		} else if star >= 0 {
			taken++
			p, n = star, taken
		} else {
			return false
		}
	}
	return !slices.ContainsFunc(pattern[p:], func(r rune) bool { return r != '*' })
}

// matchOne gives the length of the pattern's first element if that matches r, and else 0.
func matchOne(pattern []rune, r rune) int {
	if len(pattern) == 0 {
		return 0
	}
	if set, negated, width := bracket(pattern); width > 0 {
		if inSet(set, r) == negated {
			return 0
		}
		return width
	}
	if pattern[0] == '?' || pattern[0] == r {
		return 1
	}
	return 0
}

// bracket reads a leading […]. A ] that comes first is a member.
func bracket(pattern []rune) (set []rune, negated bool, width int) {
	if len(pattern) < 3 || pattern[0] != '[' {
		return nil, false, 0
	}
	start := 1
	if negated = pattern[1] == '!'; negated {
		start++
	}
	end := slices.Index(pattern[start+1:], ']')
	if end < 0 {
		return nil, false, 0
	}
	end += start + 1
	return pattern[start:end], negated, end + 1
}

func inSet(set []rune, r rune) bool {
	for i := 0; i < len(set); i++ {
		low, high := set[i], set[i]
		if i+2 < len(set) && set[i+1] == '-' {
			i += 2
			high = set[i]
		}
		if low <= r && r <= high {
			return true
		}
	}
	return false
}

func matchAny(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return Match(glob, path) })
}
