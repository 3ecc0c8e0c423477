// Package pack gives a small body and its headers their stored form. PostgreSQL compresses each value by itself, and so
// stores a sender's field names again with every event. Here they come from a dictionary.
//
// dictionary1.txt is a stored format, and must never change: a better one needs a format number of its own. It is made of
// field names and fixed words, and not learned from events, so it holds nothing that an erasure would have to find.
package pack
