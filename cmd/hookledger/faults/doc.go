// Package faults holds only tests. They build the hookledger binary and run it as real processes, which they kill,
// freeze, signal and cut off from their database. They know the program as its users do: by its flags, its routes, its
// log and its tables.
package faults
