package dev.tenon.operators.batch.presorted;

import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.shuffle.SortKeys;
import java.io.Serializable;

/**
 * A scan that is taken to be in the order of some keys. The first picks a row's range.
 *
 * @param number which input its blocks are said to be from
 */
public record SortedInput(int number, Scan scan, SortKeys keys) implements Serializable {}
