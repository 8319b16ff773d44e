// Package version says which sqlcarte a binary was built with.
package version

import "runtime/debug"

// Module is sqlcarte's module path.
const Module = "github.com/sqlcarte/sqlcarte"

// Development is the version of a build from a checkout or a local copy.
const Development = "devel"

// release is set by make dist.
var release string

// String is a release's or a module's version, or Development.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == Module && module.Replace == nil && module.Version != "" && module.Version != "(devel)" {
				return module.Version
			}
		}
	}
	return Development
}
