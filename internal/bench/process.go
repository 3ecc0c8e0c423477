package bench

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const lookEvery = 20 * time.Millisecond

// A Process is a receiver under measurement.
type Process struct {
	// Name is its first two arguments, and Address its host:port.
	Name, Address string

	command *exec.Cmd
	ended   chan struct{}
	output  strings.Builder
}

// StartProcess runs program with "--listen ADDRESS" after its arguments, and waits until its /readyz answers 200.
func StartProcess(ctx context.Context, program string, args ...string) (*Process, error) {
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Process{Name: strings.Join(args[:min(2, len(args))], " "), Address: free.Addr().String(), ended: make(chan struct{})}
	if err := free.Close(); err != nil {
		return nil, err
	}
	p.command = exec.CommandContext(ctx, program, append(args, "--listen", p.Address)...)
	p.command.Env = append(os.Environ(), "HOOKLEDGER_MODE=") // It would override the benchmark's settings.
	p.command.Stderr = &p.output
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.command.Wait() // Stop reports how it ended.
		close(p.ended)
	}()
	if err := p.await(ctx, func() (bool, error) { return p.ready(ctx), nil }); err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

func (p *Process) ready(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+p.Address+"/readyz", nil)
	if err != nil {
		return false
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

// await waits for a condition for as long as the process lives.
func (p *Process) await(ctx context.Context, condition func() (bool, error)) error {
	for {
		if holds, err := condition(); holds || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-p.ended:
			return errors.New("the receiver has ended")
		case <-time.After(lookEvery):
		}
	}
}

// PeakMemory returns the most bytes that the process has had resident, or 0 on a system without Linux's /proc.
func (p *Process) PeakMemory() int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	_, _ = fmt.Sscan(line, &kib)
	return kib << 10
}

// Stop ends the process, and returns its log if it did not end well.
func (p *Process) Stop() error {
	_ = p.command.Process.Signal(syscall.SIGTERM) // It may have ended already.
	<-p.ended
	if state := p.command.ProcessState; !state.Success() {
		return fmt.Errorf("%s: %s\n%s", p.command.Path, state, p.output.String())
	}
	return nil
}
