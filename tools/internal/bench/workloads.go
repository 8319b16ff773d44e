package main

import (
	"bytes"
	"fmt"
	"strconv"
)

const (
	// hotOrders is how many orders are read. They fit PostgreSQL's default cache, so the disk plays no part.
	hotOrders = 100000
	columns   = "SELECT id, customer, note, total, placed_at, paid FROM orders"
)

type workload struct {
	name, tool string
	// arguments has one %d, for a random id.
	arguments string
	// statement is pgbench's, with that id as :id, and rows as :size.
	statement string
	// rows is how many orders a reply holds, and last gives the id of the last.
	rows     int
	last     func(id int) int
	oursOnly bool
}

func page(name string, size int, oursOnly bool) workload {
	return workload{
		"list_orders, " + name, "list_orders", `{"after":%d,"size":` + strconv.Itoa(size) + "}",
		columns + " WHERE id > :id ORDER BY id LIMIT :size", size, func(id int) int { return id + size }, oursOnly,
	}
}

var workloads = []workload{
	{"get_order, 1 row", "get_order", `{"id":%d}`, columns + " WHERE id = :id", 1, func(id int) int { return id }, false},
	page("100 rows", 100, false),
	page("1,000 rows", 1000, false),
	{"add_order", "add_order", `{"customer":"buyer","total":%d.25}`, "INSERT INTO orders (customer, total, placed_at, paid) VALUES ('buyer', :id, now(), false) RETURNING id", 0, nil, false},
	page("500 rows", 500, true),
	{"all_orders", "all_orders", `{"toolCallId":%d}`, "", -1, nil, true},
}

func (w workload) request(dst []byte, requestID, id int) []byte {
	dst = fmt.Appendf(dst, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"%s","arguments":`, requestID, w.tool)
	return append(fmt.Appendf(dst, w.arguments, id), "}}"...)
}

// check looks for what every server's format has in common. copies is how often a reply repeats its rows.
func (w workload) check(reply []byte, id, copies int) error {
	has := func(text string) bool { return bytes.Contains(reply, []byte(text)) }
	good := has(`"result"`) && !bytes.Contains(reply[max(0, len(reply)-400):], []byte(`"isError":true`))
	switch {
	case w.rows > 0:
		total := 137 * w.last(id)
		good = good && bytes.Count(reply, []byte("customer ")) == w.rows*copies && has(strconv.Itoa(total/100))
	case w.rows == 0:
		good = good && has(`id\":`)
	default:
		good = good && has(`"truncated":true`)
	}
	if !good {
		return fmt.Errorf("a wrong reply for %d: %.500s", id, reply)
	}
	return nil
}
