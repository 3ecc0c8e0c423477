package intake

import "time"

// runners is like the go statement, but uses a goroutine that has just finished if there is one. Packing a body takes a
// large stack, and growing a new one for each batch would cost more than the packing.
type runners chan func()

func (r runners) run(work func()) {
	select {
	case r <- work:
	default:
		go r.serve(work)
	}
}

func (r runners) serve(work func()) {
	for {
		work()
		select {
		case work = <-r:
		case <-time.After(time.Second):
			return
		}
	}
}
