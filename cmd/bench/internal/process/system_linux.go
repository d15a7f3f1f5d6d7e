package process

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// finalPeak returns the peak memory of a program that has ended. A child inherits its parent's peak,
// so it returns 0 if the kernel's figure may be that of this process.
func finalPeak(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	peak := usage.Maxrss << 10
	if inherited, _ := memory(os.Getpid()); peak <= inherited+inherited/8 {
		return 0
	}
	return peak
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

// procFile returns a file from the process's folder in /proc, or nothing once the process has ended.
func procFile(pid int, name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(content)
}

// numberAfter returns the number in the given field, counted from 0, of the rest of the line after
// label. It returns 0 if there is none.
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
