package bench

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"sync/atomic"
)

// A Sink is the application of a benchmark: it counts calls and answers 200 with as little work as it can.
type Sink struct {
	listener net.Listener
	calls    atomic.Int64
}

// NewSink listens on loopback until it is closed.
func NewSink(ctx context.Context) (*Sink, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Sink{listener: listener}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(conn)
		}
	}()
	return s, nil
}

func (s *Sink) serve(conn net.Conn) {
	defer conn.Close()
	for requests := bufio.NewReader(conn); ; {
		request, err := http.ReadRequest(requests)
		if err != nil || request.Body.Close() != nil {
			return
		}
		s.calls.Add(1)
		if _, err := io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"); err != nil {
			return
		}
	}
}

// Calls counts the calls so far.
func (s *Sink) Calls() int64 { return s.calls.Load() }

// URL is where to deliver.
func (s *Sink) URL() string { return "http://" + s.listener.Addr().String() + "/" }

// Close stops listening. Connections end when their callers do.
func (s *Sink) Close() error { return s.listener.Close() }
