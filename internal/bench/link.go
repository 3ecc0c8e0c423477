package bench

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sys/unix"
)

// A Link leads to a database as if over a network: all that crosses it is held for half of a round trip.
type Link struct {
	URL      string
	listener net.Listener
}

// NewLink listens on loopback until it is closed.
func NewLink(ctx context.Context, databaseURL string, roundTrip time.Duration) (*Link, error) {
	to, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	network, address := pgconn.NetworkAddress(to.Host, to.Port)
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
			go carry(server, client, roundTrip/2)
			go carry(client, server, roundTrip/2)
		}
	}()
	return &Link{URL: fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", to.User, listener.Addr(), to.Database), listener: listener}, nil
}

// Close stops listening. Connections end when their callers do.
func (l *Link) Close() { _ = l.listener.Close() }

func carry(to, from net.Conn, delay time.Duration) {
	type packet struct {
		bytes []byte
		due   time.Time
	}
	inFlight := make(chan packet, 1024)
	defer close(inFlight)
	go func() {
		defer to.Close()
		for p := range inFlight {
			// Go's own timers can be a whole millisecond late.
			for wait := time.Until(p.due); wait > 0; wait = time.Until(p.due) {
				timeout := unix.NsecToTimeval(wait.Nanoseconds())
				_, _ = unix.Select(0, nil, nil, nil, &timeout)
			}
			_, _ = to.Write(p.bytes) // If that end has gone, the other direction closes this one.
		}
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		inFlight <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(delay)}
	}
}
