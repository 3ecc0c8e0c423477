package main

import (
	"testing"

	"github.com/hookledger/hookledger/internal/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }
