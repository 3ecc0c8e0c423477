package bench

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Connections is how many senders the standard load has.
const Connections = 64

// A Load is signed events sent over kept-alive connections, each sending its next as soon as it has an answer.
type Load struct {
	// Source is the last part of the path.
	Source      string
	Connections int
	// It ends after Duration, after Events, or when Until is closed. Each may be left out.
	Duration time.Duration
	Events   int
	Until    <-chan struct{}
	// Storm, when set, sends copies of that many events in place of new ones.
	Storm int
	// Rate, when set, is the most events a second.
	Rate int
	// Entities, when set, has the events be versions of that many charges. They come in order, unless Shuffled.
	Entities int
	Shuffled bool
	// Age is how long ago new events happened.
	Age time.Duration
}

// Answers are what a load got. Every one was a 200.
type Answers struct {
	Count       int
	Elapsed     time.Duration
	Median, P99 time.Duration
}

// PerSecond is the rate of acknowledgement.
func (a Answers) PerSecond() float64 { return float64(a.Count) / a.Elapsed.Seconds() }

// Send runs the load against host:port. Any answer but 200 is an error.
func (l Load) Send(ctx context.Context, address string) (Answers, error) {
	storm := make([][]byte, l.Storm)
	for i := range storm {
		storm[i] = appendEvent(nil, newRandom(), l.Age)
	}
	var (
		began   = time.Now()
		taken   atomic.Int64
		timings = make([][]time.Duration, l.Connections)
	)
	next := func() (int64, bool) {
		n := taken.Add(1)
		if l.Rate > 0 {
			time.Sleep(time.Until(began.Add(time.Duration(n) * time.Second / time.Duration(l.Rate))))
		}
		select {
		case <-l.Until:
			return n, false
		default:
			return n, (l.Events == 0 || n <= int64(l.Events)) && (l.Duration == 0 || time.Since(began) < l.Duration)
		}
	}
	senders, ctx := errgroup.WithContext(ctx)
	for i := range timings {
		senders.Go(func() (err error) { timings[i], err = l.sendOn(ctx, address, storm, next); return err })
	}
	if err := senders.Wait(); err != nil {
		return Answers{}, fmt.Errorf("sending the load: %w", err)
	}
	all := slices.Concat(timings...)
	answers := Answers{Count: len(all), Elapsed: time.Since(began)}
	if slices.Sort(all); len(all) > 0 {
		answers.Median, answers.P99 = all[len(all)/2], all[len(all)*99/100]
	}
	return answers, nil
}

// sendOn writes requests by hand, because net/http's client would take a large share of the cores that it measures.
func (l Load) sendOn(ctx context.Context, address string, storm [][]byte, next func() (int64, bool)) (timings []time.Duration, err error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var (
		random        = newRandom()
		replies       = bufio.NewReader(conn)
		body, request []byte
	)
	for n, more := next(); more; n, more = next() {
		switch {
		case len(storm) > 0:
			body = storm[random.IntN(len(storm))]
		case l.Entities > 0:
			const firstVersion = 1_790_000_000
			version := n
			if l.Shuffled {
				version = random.Int64N(int64(l.Events))
			}
			body = appendVersion(body[:0], random, strconv.FormatInt(n%int64(l.Entities), 10), firstVersion+version)
		default:
			body = appendEvent(body[:0], random, l.Age)
		}
		now := strconv.FormatInt(time.Now().Unix(), 10)
		request = fmt.Appendf(request[:0], "POST /webhooks/%s HTTP/1.1\r\nHost: %s\r\nUser-Agent: Stripe/1.0\r\nAccept: */*\r\n"+
			"Content-Type: application/json; charset=utf-8\r\nStripe-Signature: t=%s,v1=%x\r\nContent-Length: %d\r\n\r\n%s",
			l.Source, address, now, Signature(now, body), len(body), body)
		sent := time.Now()
		if _, err := conn.Write(request); err != nil {
			return nil, err
		}
		if err := readAnswer(replies); err != nil {
			return nil, err
		}
		timings = append(timings, time.Since(sent))
	}
	return timings, nil
}

func readAnswer(replies *bufio.Reader) error {
	response, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		said, _ := io.ReadAll(response.Body) // The status is the news.
		return fmt.Errorf("the receiver answered %s %s", response.Status, said)
	}
	return nil
}

func newRandom() *rand.Rand {
	return rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())) //nolint:gosec // Ids need only differ.
}
