package laws

import "slices"

// wired gives roles to the pure verifiers that an implementation has, so that a
// law about scoring or gates runs on whichever those are. Roles that it cannot
// fill go to the verifiers that it lacks, and their cases skip.
type wired struct {
	first, second, third string
	strings              map[string]string
}

func wire(strings map[string]string) wired {
	var have, lack []string
	for _, signal := range []string{"patch", "citations", "finding_completeness"} {
		if strings == nil || strings[signal] != "" {
			have = append(have, signal)
		} else {
			lack = append(lack, signal)
		}
	}
	order := slices.Concat(have, lack)
	return wired{order[0], order[1], order[2], strings}
}
