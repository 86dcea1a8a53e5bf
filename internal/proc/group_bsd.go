//go:build unix && !linux

package proc

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// The system's init reaps orphans here.
func onlyZombies(int) bool { return false }

// KillStrays needs /proc, so a process that leaves its group is not found here.
func KillStrays(string) {}

func peakMemory(*os.ProcessState) int64 { return 0 }
