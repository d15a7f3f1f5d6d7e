package process

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// finalPeak is 0 if the kernel's figure may be this process's own peak, which a child inherits.
func finalPeak(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if own, _ := memory(os.Getpid()); !ok || usage.Maxrss<<10 <= own+own/8 {
		return 0
	}
	return usage.Maxrss << 10
}

func memory(pid int) (peak, own int64) {
	status := procFile(pid, "status")
	return numberAfter(status, "VmHWM:", 0) << 10, numberAfter(status, "RssAnon:", 0) << 10
}

func snapshot(pid int) Snapshot {
	const tick = 10 * time.Millisecond
	stat := procFile(pid, "stat")
	files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	s := Snapshot{
		CPU:   time.Duration(numberAfter(stat, ") ", 11)+numberAfter(stat, ") ", 12)) * tick,
		Read:  numberAfter(procFile(pid, "io"), "rchar:", 0),
		Files: len(files),
	}
	s.Peak, s.Own = memory(pid)
	for child := range strings.FieldsSeq(procFile(pid, fmt.Sprintf("task/%d/children", pid))) {
		id, _ := strconv.Atoi(child)
		s.CPU += snapshot(id).CPU
	}
	return s
}

// procFile is empty once the process has ended.
func procFile(pid int, name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(content)
}

// numberAfter returns a field of what follows label, or 0.
func numberAfter(text, label string, field int) int64 {
	_, rest, _ := strings.Cut(text, label)
	rest, _, _ = strings.Cut(rest, "\n")
	fields := strings.Fields(rest)
	if field >= len(fields) {
		return 0
	}
	n, _ := strconv.ParseInt(fields[field], 10, 64)
	return n
}
