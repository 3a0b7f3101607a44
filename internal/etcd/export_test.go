package etcd

// AfterEachStep returns a Config that calls do after each step that writes to the data directory.
func (c Config) AfterEachStep(do func(step string)) Config {
	c.afterStep = do
	return c
}
