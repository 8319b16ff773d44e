// Package stdio serves one client over a pair of pipes. mcp-go's own transport cancels the calls in flight
// at the end of input, runs five at a time, and takes a line of any length.
package stdio

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/sqlcarte/sqlcarte/tools/internal/server/caller"
	"github.com/sqlcarte/sqlcarte/tools/internal/server/protocol"
)

// mostRunning is below the database's queue, so a long script waits its turn and is never refused as busy.
const mostRunning = 256

type output struct {
	mu     sync.Mutex
	writer io.Writer
	// broken is called when nobody reads the replies any more.
	broken context.CancelFunc
}

func (o *output) Send(message []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, err := o.writer.Write(append(message, '\n'))
	if err != nil {
		o.broken()
	}
	return err
}

// Serve answers every request that it has read, and returns at the end of input or when ctx ends.
func Serve(ctx context.Context, server *protocol.Server, who *caller.Caller, in io.Reader, out io.Writer) error {
	calls, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	session, stream := server.NewSession("stdio", who), &output{writer: out, broken: hangUp}
	peer := &protocol.Peer{Caller: who, Session: session, SessionID: session.ID, Stream: stream}
	var running sync.WaitGroup
	defer running.Wait()
	defer session.End()
	running.Go(func() { session.Relay(calls, who, stream) })

	messages, failed := make(chan *protocol.Message), make(chan error, 1)
	go func() { failed <- read(calls, in, messages) }()
	slots := make(chan struct{}, mostRunning)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-calls.Done():
			return nil
		case err := <-failed:
			return err
		case message := <-messages:
			exchange := server.Begin(calls, peer, message)
			if exchange != nil && message.Initializes() {
				exchange.Reply(stream)
			} else if exchange != nil {
				slots <- struct{}{}
				running.Go(func() {
					exchange.Reply(stream)
					<-slots
				})
			}
		}
	}
}

func read(ctx context.Context, in io.Reader, messages chan<- *protocol.Message) error {
	for lines := bufio.NewReaderSize(in, 64<<10); ; {
		message, err := readLine(lines)
		if message != nil {
			select {
			case messages <- message:
			case <-ctx.Done():
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// readLine holds no more of a line than a request may have. It returns nil for a blank one.
func readLine(lines *bufio.Reader) (*protocol.Message, error) {
	var line []byte
	for {
		part, err := lines.ReadSlice('\n')
		if len(line) <= protocol.MostBytes+len("\r\n") {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		switch line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")); {
		case len(line) > protocol.MostBytes:
			return protocol.Oversized(line, part), err
		case len(bytes.TrimSpace(line)) == 0:
			return nil, err
		}
		return protocol.Parse(line), err
	}
}
