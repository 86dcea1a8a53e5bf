package proc

import (
	"bytes"
	"iter"
	"os"
	"strconv"
	"strings"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// onlyZombies matters in containers, where nobody may ever reap an orphan.
func onlyZombies(group int) bool {
	for _, dir := range processes() {
		stat, _ := os.ReadFile(dir + "/stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) > 2 && fields[0] != "Z" && fields[2] == strconv.Itoa(group) {
			return false
		}
	}
	return true
}

// KillStrays kills the processes that left their group but still carry the
// scratch folder of WithScratch, as their TMPDIR or their working directory.
func KillStrays(scratch string) {
	for pid, dir := range processes() {
		environ, _ := os.ReadFile(dir + "/environ")
		cwd, _ := os.Readlink(dir + "/cwd")
		if bytes.Contains(environ, []byte("TMPDIR="+scratch+"\x00")) || strings.HasPrefix(cwd, scratch+"/") {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

func processes() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err == nil && pid != os.Getpid() && !yield(pid, "/proc/"+entry.Name()) {
				return
			}
		}
	}
}

func peakMemory(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // 32 bits on some processors
}
