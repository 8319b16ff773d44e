package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strconv"
)

// The clients share the machine with the servers, so they are as light as they can be.

type httpClient struct {
	net.Conn
	in      *bufio.Reader
	head    string
	out     []byte
	body    bytes.Buffer
	session string
}

// dial opens a connection and a session, as a client of revision 2025-06-18 does.
func dial(ctx context.Context, to *contender) (*httpClient, error) {
	address := "127.0.0.1:" + strconv.Itoa(to.port)
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	c := &httpClient{Conn: conn, in: bufio.NewReaderSize(conn, 64<<10)}
	c.head = "POST /mcp HTTP/1.1\r\nHost: " + address + "\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
	if to.token != "" {
		c.head += "Authorization: Bearer " + to.token + "\r\n"
	}
	_, err = c.call([]byte(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`))
	if c.head += "Mcp-Protocol-Version: 2025-06-18\r\n"; c.session != "" {
		c.head += "Mcp-Session-Id: " + c.session + "\r\n"
	}
	if err == nil {
		_, err = c.call([]byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	}
	if err != nil {
		_ = conn.Close()
	}
	return c, err
}

func (c *httpClient) call(request []byte) ([]byte, error) {
	c.out = strconv.AppendInt(append(append(c.out[:0], c.head...), "Content-Length: "...), int64(len(request)), 10)
	c.out = append(append(c.out, "\r\n\r\n"...), request...)
	if _, err := c.Write(c.out); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.in, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	c.body.Reset()
	if _, err = c.body.ReadFrom(response.Body); err == nil && response.StatusCode > http.StatusAccepted {
		err = fmt.Errorf("%s: %.500s", response.Status, &c.body)
	}
	c.session = response.Header.Get("Mcp-Session-Id")
	return c.body.Bytes(), err
}

// pipes shares one server's stdio among the clients. A request's id, modulo their number, says whose it is.
type pipes struct{ clients [connections]*pipeClient }

type pipeClient struct {
	io.WriteCloser
	reply []byte
	ready chan struct{}
}

func startPiped(process *exec.Cmd) (*pipes, error) {
	in, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p := &pipes{}
	for i := range p.clients {
		p.clients[i] = &pipeClient{WriteCloser: in, ready: make(chan struct{}, 1)}
	}
	go p.deliver(out)
	return p, process.Start()
}

func (p *pipes) deliver(out io.Reader) {
	lines := bufio.NewScanner(out)
	for lines.Buffer(make([]byte, 1<<20), 4<<20); lines.Scan(); {
		digits, _, _ := bytes.Cut(bytes.TrimPrefix(lines.Bytes(), []byte(`{"jsonrpc":"2.0","id":`)), []byte(","))
		id, _ := strconv.Atoi(string(digits))
		client := p.clients[id%connections]
		client.reply = append(client.reply[:0], lines.Bytes()...)
		client.ready <- struct{}{}
	}
	for _, client := range p.clients {
		close(client.ready)
	}
}

func (c *pipeClient) call(request []byte) ([]byte, error) {
	if _, err := c.Write(append(request, '\n')); err != nil {
		return nil, err
	}
	if _, ok := <-c.ready; !ok {
		return nil, io.ErrUnexpectedEOF
	}
	return c.reply, nil
}
