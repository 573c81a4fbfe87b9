package dev.tenon.operators.equi;

/**
 * Leads from the {@linkplain JoinTable#word word} of a key to the first entry that has it. It works
 * on batches of words, in loops so short that the processor waits for many cache misses at once.
 */
interface EntryIndex {
  /** The memory that a table sets aside for either kind of index. */
  int BYTES_PER_ROW = 2 * Long.BYTES;

  /** Brings the first slot of each word into the cache, and leaves its place in an array. */
  void fetch(long[] words, int size, long[] places);

  /**
   * Replaces each place that was fetched by the likely entry. Only {@link JoinTable#NONE} is
   * certain.
   */
  void guess(long[] words, int size, long[] places);

  /** The first entry with a word, if a guess was wrong. */
  long search(long word);

  /** Makes an entry the first with its word, and returns the one that was. */
  long put(long word, long entry);
}
