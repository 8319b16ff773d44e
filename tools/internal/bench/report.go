package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/sqlcarte/sqlcarte/tools/internal/testkit"
)

type (
	cell    struct{ work, server string }
	results map[cell][]sample
)

var english = message.NewPrinter(language.English)

func median[T cmp.Ordered](samples []sample, of func(sample) T) (middle T) {
	values := make([]T, len(samples))
	for i, s := range samples {
		values[i] = of(s)
	}
	if slices.Sort(values); len(values) > 0 {
		middle = values[len(values)/2]
	}
	return middle
}

func (r results) rate(work, server string) float64 {
	return median(r[cell{work, server}], func(s sample) float64 { return s.rate })
}

func (r results) fasterPeer(work string) float64 {
	return max(r.rate(work, toolbox), r.rate(work, dbhub))
}

func (r results) table(contenders []*contender) string {
	var text strings.Builder
	text.WriteString("| work | server | calls a second | × faster peer | p50, ms | p99, ms | CPU a call, µs |\n| --- | --- | ---: | ---: | ---: | ---: | ---: |\n")
	for _, work := range workloads {
		for _, c := range contenders {
			samples, ratio, details := r[cell{work.name, c.name}], "", "| |"
			if samples == nil {
				continue
			}
			if peer := r.fasterPeer(work.name); peer > 0 {
				ratio = fmt.Sprintf("%.2f", r.rate(work.name, c.name)/peer)
			}
			if c.process != nil {
				details = english.Sprintf("%.2f | %.2f | %d", 1000*median(samples, func(s sample) time.Duration { return s.p50 }).Seconds(),
					1000*median(samples, func(s sample) time.Duration { return s.p99 }).Seconds(), median(samples, func(s sample) time.Duration { return s.cpu }).Microseconds())
			}
			text.WriteString(english.Sprintf("| %s | %s | %.0f | %s | %s |\n", work.name, c.name, r.rate(work.name, c.name), ratio, details))
		}
	}
	text.WriteString("\n| server | peak memory, MiB |\n| --- | ---: |\n")
	for _, c := range contenders {
		if c.process != nil {
			_, peak := testkit.Memory(c.process.Process.Pid)
			fmt.Fprintf(&text, "| %s | %.0f |\n", c.name, peak)
		}
	}
	return text.String()
}

// chart draws each workload's rates to a scale of its own.
func (r results) chart() string {
	const left, longest, line = 90, 480.0, 20
	colours := map[string]string{ours: "#1f5fbf", toolbox: "#8a93a0", dbhub: "#8a93a0", ceiling: "#d5d9df"}
	var bars strings.Builder
	y := 0
	for _, work := range slices.DeleteFunc(slices.Clone(workloads), func(work workload) bool { return work.oursOnly }) {
		y += line * 3 / 2
		fmt.Fprintf(&bars, `<text x="10" y="%d" font-weight="bold">%s: calls a second</text>`+"\n", y, work.name)
		top := max(r.rate(work.name, ceiling), r.rate(work.name, ours), r.fasterPeer(work.name))
		for _, server := range []string{ours, toolbox, dbhub, ceiling} {
			y += line
			width := longest * r.rate(work.name, server) / top
			fmt.Fprintf(&bars, `<text x="10" y="%d">%s</text><rect x="%d" y="%d" width="%.0f" height="15" fill="%s"/><text x="%.0f" y="%[1]d">%[8]s</text>`+"\n",
				y, server, left, y-12, width, colours[server], left+width+6, english.Sprintf("%.0f", r.rate(work.name, server)))
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="640" height="%d" font-family="sans-serif" font-size="13">`+
		"\n"+`<rect width="100%%" height="100%%" fill="white"/>`+"\n%s</svg>\n", y+line, &bars)
}
