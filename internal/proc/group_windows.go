package proc

import (
	"os"
	"syscall"
)

// Windows has no process groups to signal, so only the program itself is killed.

func ownGroup() *syscall.SysProcAttr      { return nil }
func killGroup(p *os.Process)             { _ = p.Kill() }
func groupAlive(*os.Process) bool         { return false }
func peakMemory(*os.ProcessState) int64   { return 0 }
func exitCode(state *os.ProcessState) int { return state.ExitCode() }

// KillStrays needs /proc, so a process that outlives the program is not found here.
func KillStrays(string) {}
