package ingest

// BeginReindex makes every source due to be read again, and first calls prepare. After an
// interrupted reindexing it does neither, so that only the sources that were left are read.
func (ig *Ingester) BeginReindex(prepare func() error) error {
	generation, interrupted, err := ig.store.Generation()
	if err != nil || interrupted {
		return err
	}
	if err := prepare(); err != nil {
		return err
	}
	return ig.store.SetGeneration(generation+1, true)
}

// EndReindex says that a reindexing has run to its end.
func (ig *Ingester) EndReindex() error {
	generation, _, err := ig.store.Generation()
	if err != nil {
		return err
	}
	return ig.store.SetGeneration(generation, false)
}
