package localpg

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// buffersFile is written at every start, since a data folder can move to a smaller machine.
const buffersFile = "buffers.conf"

// bufferMegabytes is a quarter of memory, as PostgreSQL advises. Inserts touch about 400 bytes of index per stored event
// at random, so the most serves ten million events.
func bufferMegabytes(memory uint64) uint64 { return min(max(memory/4>>20, 128), 4096) }

// usableMemory is the machine's, or its container's if that is less.
func usableMemory() uint64 {
	memory, _ := memlimit.FromSystem() // It is zero if unknown.
	if limit, err := memlimit.FromCgroup(); err == nil {
		return min(memory, limit)
	}
	return memory
}

func (c *Cluster) sizeBuffers() error {
	path := filepath.Join(c.dataDir(), buffersFile)
	text := fmt.Appendf(nil, "# Hookledger writes this at every start. Set your own value at the end of postgresql.conf.\nshared_buffers = %dMB\n",
		bufferMegabytes(usableMemory()))
	if old, _ := os.ReadFile(path); string(old) == string(text) { // A full disk then stops nothing here.
		return nil
	}
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return err
	}
	return c.account.own(path)
}
