//go:build unix && !linux

package proc

import "syscall"

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// The system's init reaps orphans here.
func onlyZombies(int) bool { return false }

// KillStrays needs /proc, so a process that leaves its group is not found here.
func KillStrays(string) {}
