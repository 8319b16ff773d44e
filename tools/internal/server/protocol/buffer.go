package protocol

import "sync"

// Buffer is memory for a request or a reply, which later ones may use again.
type Buffer struct {
	Bytes []byte
	pool  *sync.Pool
}

// Requests are small and replies large, so one pool for both would make every buffer large.
var requests, replies sync.Pool

// NewRequestBuffer returns an empty buffer.
func NewRequestBuffer() *Buffer { return take(&requests) }

func take(pool *sync.Pool) *Buffer {
	if used, ok := pool.Get().(*Buffer); ok {
		return used
	}
	return &Buffer{pool: pool}
}

// Release ends the use of the buffer's bytes.
func (b *Buffer) Release() {
	const largestKept = 1 << 20
	if b.Bytes = b.Bytes[:0]; b.pool != nil && cap(b.Bytes) <= largestKept {
		b.pool.Put(b)
	}
}

// Reply finishes the exchange on a stream that carries many.
func (e *Exchange) Reply(stream Stream) {
	reply := e.Finish()
	defer reply.Release()
	if len(reply.Bytes) > 0 {
		// A stream that fails ends its own transport.
		_ = stream.Send(reply.Bytes)
	}
}
