package segments

import "sync"

// A Failure keeps the first error that it is given. It is safe for concurrent use.
type Failure struct {
	once sync.Once
	err  error
	done chan struct{}
}

// NewFailure returns a Failure that has no error yet.
func NewFailure() *Failure {
	return &Failure{done: make(chan struct{})}
}

// Set keeps an error, which must not be nil, unless there is one already.
func (f *Failure) Set(err error) {
	f.once.Do(func() {
		f.err = err
		close(f.done)
	})
}

// SetIfDamage calls Set if an error is damage. It returns the error in any case.
func (f *Failure) SetIfDamage(err error) error {
	if IsDamage(err) {
		f.Set(err)
	}
	return err
}

// Done is closed once there is an error.
func (f *Failure) Done() <-chan struct{} { return f.done }

// Err returns the error that was kept, or nil.
func (f *Failure) Err() error {
	select {
	case <-f.done:
		return f.err
	default:
		return nil
	}
}
