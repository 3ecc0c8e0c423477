package bench

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sys/unix"
)

// A Link leads to a database as if over a network: all that crosses it is held for half of a round trip.
type Link struct {
	URL      string
	listener net.Listener
	delay    time.Duration
	inFlight chan packet
	closed   chan struct{}
}

// A packet without bytes closes its connection.
type packet struct {
	to    net.Conn
	bytes []byte
	due   time.Time
}

// NewLink listens until it is closed. Like the database it uses a Unix socket, so that it adds a delay and no other protocol.
func NewLink(ctx context.Context, databaseURL string, roundTrip time.Duration) (*Link, error) {
	to, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "link")
	if err != nil {
		return nil, err
	}
	_, socket := pgconn.NetworkAddress(dir, to.Port)
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	network, address := pgconn.NetworkAddress(to.Host, to.Port)
	l := &Link{
		URL:      fmt.Sprintf("postgres://%s@/%s?host=%s&port=%d&sslmode=disable", to.User, to.Database, url.QueryEscape(dir), to.Port),
		listener: listener, delay: roundTrip / 2, inFlight: make(chan packet, 4096), closed: make(chan struct{}),
	}
	go l.hand()
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := new(net.Dialer).DialContext(ctx, network, address)
			if err != nil {
				_ = client.Close()
				continue
			}
			go l.carry(server, client)
			go l.carry(client, server)
		}
	}()
	return l, nil
}

// Close ends the link, once its callers have gone.
func (l *Link) Close() {
	_ = l.listener.Close()
	_ = os.Remove(filepath.Dir(l.listener.Addr().String()))
	close(l.closed)
}

func (l *Link) carry(to, from net.Conn) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		select {
		case l.inFlight <- packet{to, slices.Clone(buffer[:n]), time.Now().Add(l.delay)}:
		case <-l.closed:
			_ = to.Close()
			return
		}
		if err != nil {
			return
		}
	}
}

// hand passes on every connection's packets. It sleeps in the kernel, since Go's timers can be a millisecond late, and
// is the only one to, since each such sleeper keeps a processor from the other goroutines.
func (l *Link) hand() {
	for {
		select {
		case <-l.closed:
			return
		case p := <-l.inFlight:
			for wait := time.Until(p.due); wait > 0; wait = time.Until(p.due) {
				timeout := unix.NsecToTimeval(wait.Nanoseconds())
				_, _ = unix.Select(0, nil, nil, nil, &timeout)
			}
			if _, err := p.to.Write(p.bytes); err != nil || len(p.bytes) == 0 {
				_ = p.to.Close()
			}
		}
	}
}
