/** Reading and writing topics: clients, the live source and sink, and topics as tables that end. */
@NullMarked
package dev.tenon.jobs.kafka;

import org.jspecify.annotations.NullMarked;
