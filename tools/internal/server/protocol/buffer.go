package protocol

import "sync"

// Buffer is memory for a request or a reply that later ones use again.
type Buffer struct{ Bytes []byte }

var buffers = sync.Pool{New: func() any { return new(Buffer) }}

// NewBuffer returns an empty buffer.
func NewBuffer() *Buffer { return buffers.Get().(*Buffer) }

// Release ends the use of the buffer's bytes.
func (b *Buffer) Release() {
	const largestKept = 1 << 20
	if b.Bytes = b.Bytes[:0]; cap(b.Bytes) <= largestKept {
		buffers.Put(b)
	}
}

// Reply finishes the exchange on a stream that carries many.
func (e *Exchange) Reply(stream Stream) {
	reply := NewBuffer()
	defer reply.Release()
	if reply.Bytes = e.Finish(reply.Bytes); len(reply.Bytes) > 0 {
		// A stream that fails ends its own transport.
		_ = stream.Send(reply.Bytes)
	}
}
