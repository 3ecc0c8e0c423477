package delivery

import (
	"testing"

	"github.com/hookledger/hookledger/internal/loop"
)

func TestMoreFunctionsThanConnectionsAreServedInTurn(t *testing.T) {
	t.Parallel()
	var (
		shares functionShares
		all    []*dispatcher
	)
	const destinations = FunctionConns + 2
	for n := range destinations {
		d := &dispatcher{wakeups: loop.NewSignal()}
		all = append(all, d)
		if granted := shares.reserve(d, 0, 1, destinations); (granted == 1) != (n < FunctionConns) {
			t.Fatalf("destination %d got %d", n, granted)
		}
	}
	done, first, second := all[0], all[FunctionConns], all[FunctionConns+1]
	if shares.reserve(done, 0, 64, destinations) != 0 {
		t.Error("one whose call had ended took its connection again, past those that wait")
	}
	shares.keep(done, 0)
	if len(first.wakeups) != 1 || shares.reserve(second, 0, 64, destinations) != 0 || shares.reserve(first, 0, 64, destinations) != 1 {
		t.Error("the connection did not go to the one that had waited longest")
	}
}

func TestTwoFunctionsGetTenConnectionsEach(t *testing.T) {
	t.Parallel()
	var shares functionShares
	for range 2 {
		if granted := shares.reserve(new(dispatcher), 0, 64, 2); granted != connsPerFunction {
			t.Errorf("one got %d", granted)
		}
	}
}

func TestTheOnlyFunctionLeavesRoomForOneThatIsAdded(t *testing.T) {
	t.Parallel()
	var shares functionShares
	if only, added := shares.reserve(new(dispatcher), 0, 64, 1), shares.reserve(new(dispatcher), 0, 64, 2); only != 18 || added != 2 {
		t.Errorf("they got %d and %d", only, added)
	}
}
