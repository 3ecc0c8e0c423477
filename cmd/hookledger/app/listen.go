package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/hookledger/hookledger/web"
)

const (
	headerTimeout = 10 * time.Second
	// requestTimeout bounds reading a request. The receiver shortens it, and an upload lengthens it.
	requestTimeout = 30 * time.Second
	// idleTimeout is above the minute for which load balancers keep a connection, so that they are the side to close it.
	idleTimeout = 75 * time.Second
	// writeTimeout bounds each write and not the answer, so a long export goes on for as long as its client reads.
	writeTimeout    = 30 * time.Second
	shutdownTimeout = 5 * time.Second
	maxHeaderBytes  = 64 << 10
)

// A server is one address that the program listens on.
type server struct {
	http    *http.Server
	address *net.TCPAddr
}

func (a *App) listen(ctx context.Context, address string, handlers web.Handlers) (err error) {
	consoleAddress := a.Settings.Load().Server.ConsoleListen
	if consoleAddress == "" {
		a.public, err = serve(ctx, address, handlers.All, a.Log)
		return err
	}
	if a.console, err = serve(ctx, consoleAddress, handlers.Console, a.Log); err != nil {
		return fmt.Errorf("server.console_listen: %w", err)
	}
	a.public, err = serve(ctx, address, handlers.Public, a.Log)
	return err
}

// URL is where the program takes webhooks on this machine, with base_url's path.
func (a *App) URL() string { return a.public.origin() + a.Settings.Load().Server.Prefix }

// ConsoleURL is the same for the console and the API.
func (a *App) ConsoleURL() string {
	if a.console == nil {
		return a.URL()
	}
	return a.console.origin() + a.Settings.Load().Server.Prefix
}

// Exposed reports whether other machines can reach the receiver, directly or through the proxy that base_url names.
func (a *App) Exposed() bool {
	if base := a.Settings.Load().Server.BaseURL; base != nil && base.Hostname() != "localhost" && !net.ParseIP(base.Hostname()).IsLoopback() {
		return true
	}
	return !a.public.address.IP.IsLoopback()
}

func serve(ctx context.Context, address string, handler http.Handler, log *slog.Logger) (*server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, err)
	}
	s := &server{address: listener.Addr().(*net.TCPAddr), http: &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}}
	go func() {
		if err := s.http.Serve(impatientListener{listener}); !errors.Is(err, http.ErrServerClosed) {
			log.Error("no longer listening", "address", address, "error", err)
		}
	}()
	return s, nil
}

func (s *server) origin() string {
	address := *s.address
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}

func (s *server) stop() {
	if s == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // What is still open has had its time.
	}
}

// An impatientListener drops clients that stop reading.
type impatientListener struct{ net.Listener }

func (l impatientListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return impatientConn{conn.(*net.TCPConn)}, nil
}

type impatientConn struct{ *net.TCPConn }

func (c impatientConn) Write(p []byte) (int, error) {
	const slowestRate = 64 << 10 // Bytes a second.
	if err := c.SetWriteDeadline(time.Now().Add(writeTimeout + time.Duration(len(p)/slowestRate)*time.Second)); err != nil {
		return 0, err
	}
	return c.TCPConn.Write(p)
}
