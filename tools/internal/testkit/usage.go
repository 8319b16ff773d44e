package testkit

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// CPUTime is what a process has used so far. Like Memory, it reads Linux's /proc.
func CPUTime(pid int) time.Duration {
	const tick = 10 * time.Millisecond
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	user, _ := strconv.Atoi(fields[11])
	system, _ := strconv.Atoi(fields[12])
	return time.Duration(user+system) * tick
}

// Memory is a process's resident size in MiB, now and at its peak.
func Memory(pid int) (now, peak float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	for line := range strings.Lines(string(status)) {
		_, _ = fmt.Sscanf(line, "VmRSS: %f", &now)
		_, _ = fmt.Sscanf(line, "VmHWM: %f", &peak)
	}
	return now / 1024, peak / 1024
}
