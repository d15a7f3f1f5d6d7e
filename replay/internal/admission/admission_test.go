package admission

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"revenant/index"
)

// A call is one request, whose fields can be read once it is done.
type call struct {
	*httptest.ResponseRecorder
	writeTakes time.Duration
	leave      context.CancelFunc
	done       chan struct{}
	took       time.Duration
	aborted    bool
}

func (c *call) Write(p []byte) (int, error) {
	time.Sleep(c.writeTakes)
	return c.ResponseRecorder.Write(p)
}

func start(g *Gate, client string, serve http.HandlerFunc) *call {
	return startSlow(g, client, 0, serve)
}

// startSlow makes a request whose client takes some time over each write. It returns when all is at rest.
func startSlow(g *Gate, client string, writeTakes time.Duration, serve http.HandlerFunc) *call {
	return startRequest(g, Request{Client: client, Serve: serve}, writeTakes)
}

func startPrompt(g *Gate, client string, serve http.HandlerFunc) *call {
	return startRequest(g, Request{Client: client, Prompt: true, Serve: serve}, 0)
}

func startRequest(g *Gate, request Request, writeTakes time.Duration) *call {
	ctx, leave := context.WithCancel(context.Background())
	c := &call{ResponseRecorder: httptest.NewRecorder(), writeTakes: writeTakes, leave: leave, done: make(chan struct{})}
	go func() {
		began := time.Now()
		defer func() {
			c.aborted = recover() != nil
			c.took = time.Since(began)
			close(c.done)
		}()
		request.Refuse = func(refusal Refusal) { http.Error(c, refusal.Error(), refusal.Status()) }
		g.Serve(c, httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil), request)
	}()
	synctest.Wait()
	return c
}

func (c *call) want(t *testing.T, status int, body string, took time.Duration) {
	t.Helper()
	<-c.done
	if c.Code != status || !strings.Contains(c.Body.String(), body) || c.took != took || c.aborted {
		t.Errorf("got %d %.80q after %v (aborted: %v), want %d %q after %v", c.Code, c.Body, c.took, c.aborted, status, body, took)
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func working(d time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		fmt.Fprint(w, "begun ")
		if sleep(r.Context(), d) != nil {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, "done")
	}
}

// withGate runs a test with a gate of three slots and a simulated clock, and checks that all is given back.
func withGate(t *testing.T, test func(*testing.T, *Gate)) {
	synctest.Test(t, func(t *testing.T) {
		g := NewGate(2)
		test(t, g)
		time.Sleep(time.Hour)
		if load := g.Load(); load.Running+load.Waiting+load.Downloads+len(g.clients)+len(g.line)+g.longJobs != 0 {
			t.Errorf("the gate is left with %+v and %d clients", load, len(g.clients))
		}
	})
}

func TestWorkIsStoppedOnlyInACrowd(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		start(g, "a", working(time.Minute)).want(t, 200, "begun done", time.Minute)

		slow := []*call{start(g, "a", working(time.Minute)), start(g, "b", working(time.Minute)), start(g, "c", working(time.Minute))}
		start(g, "d", working(0)).want(t, 503, "busy", maxWait)
		for _, c := range slow {
			c.want(t, 503, "busy", answerWithin)
			if strings.Contains(c.Body.String(), "begun") || c.Header().Get("Content-Disposition") != "" {
				t.Errorf("a refusal has a part of the answer: %v %q", c.Header(), c.Body)
			}
		}
		if got, want := g.Load(), (Load{Slots: 3, Admitted: 4, Busy: 4, Stopped: 3}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestAGreedyClientCannotKeepOthersOut(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		var greedy []*call
		for range 2 + maxWaiting + 1 {
			greedy = append(greedy, start(g, "greedy", working(time.Second)))
		}
		greedy[len(greedy)-1].want(t, 429, "too many", 0)
		first, second := start(g, "ann", working(time.Minute)), start(g, "bob", working(0))
		greedy[len(greedy)-2].want(t, 429, "too many", 0)
		second.want(t, 200, "done", time.Second)
		first.leave()
	})
}

func TestClientsTakeTurns(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		start(g, "x", working(3*time.Second))
		start(g, "y", working(3*time.Second))
		start(g, "z", working(time.Second))
		var lock sync.Mutex
		var order []string
		var calls []*call
		for _, name := range strings.Fields("a a a b b c") {
			calls = append(calls, start(g, name, func(http.ResponseWriter, *http.Request) {
				lock.Lock()
				defer lock.Unlock()
				order = append(order, name)
			}))
		}
		for _, c := range calls {
			<-c.done
		}
		if want := strings.Fields("a b c a b a"); !slices.Equal(order, want) {
			t.Errorf("served %v, want %v", order, want)
		}
	})
}

func TestAClientThatLeavesFreesItsPlace(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		calls := []*call{start(g, "a", working(time.Minute)), start(g, "a", working(time.Minute))}
		waiting := start(g, "a", func(http.ResponseWriter, *http.Request) { t.Error("a request was served after its client left") })
		for _, c := range slices.Insert(calls, 0, waiting) {
			c.leave()
			<-c.done
		}
		if load := g.Load(); load.Running+load.Waiting != 0 || load.Busy != 0 {
			t.Errorf("%+v", load)
		}
	})
}

const downloadParts = 5

func download(partTakes time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for range downloadParts {
			if _, err := io.WriteString(w, strings.Repeat("x", heldBack+1)); err != nil {
				return
			}
			time.Sleep(partTakes)
		}
		fmt.Fprint(w, "end")
	}
}

func TestSlowReadersHoldNoSlots(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		var readers []*call
		for i := range maxDownloads {
			readers = append(readers, startSlow(g, fmt.Sprint(i), time.Minute, download(0)))
			time.Sleep(2 * slowWrite)
		}
		start(g, "ann", working(0)).want(t, 200, "done", 0)
		start(g, "ann", download(0)).want(t, 503, "busy", 0)

		time.Sleep(stalledAfter)
		start(g, "ann", download(0)).want(t, 200, "xend", 0)
		if <-readers[0].done; !readers[0].aborted {
			t.Error("a download that was cut off looks whole")
		}
		readers[1].want(t, 200, "xend", (downloadParts+1)*time.Minute)
	})
}

func TestBusyDownloadsTakeTurnsWithPages(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		downloads := []*call{start(g, "a", download(time.Second)), start(g, "b", download(time.Second)), start(g, "c", download(time.Second))}
		start(g, "ann", working(0)).want(t, 200, "done", time.Second)
		for _, c := range downloads {
			c.want(t, 200, "xend", downloadParts*time.Second)
		}
	})
}

func TestAFinishedPageIsSentWithoutASlot(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		c := startSlow(g, "a", time.Minute, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "4")
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, "page")
		})
		if load := g.Load(); load.Running+load.Downloads != 0 {
			t.Errorf("%+v", load)
		}
		c.want(t, 404, "page", time.Minute)
	})
}

// An unchanging is an archive that never changes.
type unchanging struct{}

func (unchanging) Access() index.Access { return index.Access{} }
func (unchanging) Changes() uint64      { return 0 }
func (unchanging) Go(work func(context.Context)) context.CancelFunc {
	ctx, cancel := context.WithCancel(context.Background())
	go work(ctx)
	return cancel
}

type slowReports struct {
	cache          Cache[string]
	begun, stopped atomic.Int32
}

func (s *slowReports) page(name string, takes time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		report, err := s.cache.Get(r.Context(), unchanging{}, name, func(ctx context.Context) (string, error) {
			s.begun.Add(1)
			err := sleep(ctx, takes)
			if err != nil {
				s.stopped.Add(1)
			}
			return "report " + name, err
		})
		fmt.Fprint(w, report, err)
	}
}

func (s *slowReports) want(t *testing.T, begun, stopped int32) {
	t.Helper()
	synctest.Wait()
	if s.begun.Load() != begun || s.stopped.Load() != stopped {
		t.Errorf("%d reports were begun and %d stopped, want %d and %d", s.begun.Load(), s.stopped.Load(), begun, stopped)
	}
}

// crowd makes the gate count as crowded for the next few seconds.
func crowd(g *Gate) { g.count(Busy, true) }

func TestASlowValueIsAwaitedOnAQuietServer(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		var s slowReports
		first, second := start(g, "a", s.page("one", time.Minute)), start(g, "a", s.page("one", time.Minute))
		first.want(t, 200, "report one", time.Minute)
		second.want(t, 200, "report one", time.Minute)
		s.want(t, 1, 0)
	})
}

func TestASlowValueOutlastsTheTimeoutOfAReverseProxy(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		var s slowReports
		page := s.page("one", 90*time.Second)
		first := start(g, "a", page)
		time.Sleep(time.Minute)
		first.leave()
		<-first.done
		start(g, "a", page).want(t, 200, "report one", 30*time.Second)
		s.want(t, 1, 0)
	})
}

func TestASlowValueIsMadeOnceForThoseWhoReturn(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		var s slowReports
		const takes = 2*answerWithin + time.Second
		crowd(g)
		first, second := start(g, "a", s.page("one", takes)), start(g, "b", s.page("one", takes))
		if running := g.Load().Running; running != 1 {
			t.Errorf("one report takes %d slots", running)
		}
		first.want(t, 503, "being prepared", answerWithin)
		second.want(t, 503, "being prepared", answerWithin)
		crowd(g)
		start(g, "c", s.page("two", takes)).want(t, 503, "busy", answerWithin)
		start(g, "a", s.page("one", takes)).want(t, 200, "report one", time.Second)
		start(g, "b", s.page("one", takes)).want(t, 200, "report one", 0)
		s.want(t, 2, 1)
	})
}

func TestAValueThatNobodyWaitsForIsNotMade(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		var s slowReports
		first, second := start(g, "a", s.page("one", time.Hour)), start(g, "b", s.page("one", time.Hour))
		first.leave()
		s.want(t, 1, 0)
		second.leave()
		s.want(t, 1, 1)

		crowd(g)
		start(g, "a", s.page("one", time.Hour)).want(t, 503, "being prepared", answerWithin)
		s.want(t, 2, 1)
		time.Sleep(returnWithin)
		s.want(t, 2, 2)
	})
}

func TestARequestGoesOnInASlotAfterItsValue(t *testing.T) {
	withGate(t, func(t *testing.T, g *Gate) {
		var s slowReports
		page := func(w http.ResponseWriter, r *http.Request) {
			s.page("one", time.Second)(w, r)
			working(time.Second)(w, r)
		}
		calls := []*call{start(g, "maker", page), start(g, "sharer", page)}
		time.Sleep(1100 * time.Millisecond)
		start(g, "latecomer", page)
		if running := g.Load().Running; running != 3 {
			t.Errorf("three requests are at work in %d slots", running)
		}
		for _, c := range calls {
			c.want(t, 200, "report one", 2*time.Second)
		}
	})
}

func TestTheStartOfADownloadIsSentAtOnce(t *testing.T) {
	sent := httptest.NewRecorder()
	NewGate(1).Serve(sent, httptest.NewRequest(http.MethodGet, "/", nil), Request{Serve: func(w http.ResponseWriter, _ *http.Request) {
		if _, err := w.Write(make([]byte, heldBack+1)); err != nil || !sent.Flushed {
			t.Errorf("the first part is not flushed (%v)", err)
		}
	}})
}
