package laws

import "runtime"

// capability is something that a case cannot run without.
type capability struct {
	// name makes it optional: the verdict lists it as covered or not, and is not
	// withheld for it. Without a name, a skip leaves the verdict incomplete.
	name string
	// missing gives the reason why it is not at hand, or "".
	missing func(*trial) string
}

func posix() capability {
	return capability{missing: func(*trial) string {
		return unless(runtime.GOOS != "windows", "needs a POSIX host")
	}}
}

func unless(present bool, reason string) string {
	if present {
		return ""
	}
	return reason
}
