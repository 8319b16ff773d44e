// The sqlcarte command generates gen/ from the queries and migrations.
package main

import "github.com/sqlcarte/sqlcarte/tools/cli"

func main() { cli.Main() }
