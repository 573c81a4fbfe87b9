package dev.tenon.benchmarks.asof;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** The {@link Ticks} as record values, written and read without any of Tenon's code. */
public enum TickRecords {
  JSON {
    @Override
    byte[] trade(long time, String ric, long id) {
      return object(time, ric, "\"id\":" + id + ",\"quantity\":" + QUANTITY);
    }

    @Override
    byte[] quote(long time, String ric, double bid) {
      return object(time, ric, "\"bid\":" + bid + ",\"ask\":" + (bid + SPREAD));
    }

    private byte[] object(long time, String ric, String rest) {
      String ts = ISO.format(Instant.ofEpochMilli(time));
      return ("{\"ts\":\"" + ts + "\",\"ric\":\"" + ric + "\"," + rest + "}").getBytes(UTF_8);
    }

    @Override
    Priced priced(byte[] value) throws IOException {
      JsonNode row = MAPPER.readTree(value);
      return new Priced(
          LocalDateTime.parse(row.path("ts").asText()).toInstant(ZoneOffset.UTC).toEpochMilli(),
          row.path("ric").asText(),
          row.path("id").asLong(-1),
          row.path("quantity").asInt(),
          row.path("bid").asDouble(Double.NaN),
          row.path("ask").asDouble(Double.NaN));
    }
  },

  /** Every field is a union of null and its type, as Tenon takes a table's columns. */
  AVRO {
    @Override
    byte[] trade(long time, String ric, long id) {
      return record(
          time,
          ric,
          out -> {
            present(out).writeLong(id);
            present(out).writeInt(QUANTITY);
          });
    }

    @Override
    byte[] quote(long time, String ric, double bid) {
      return record(
          time,
          ric,
          out -> {
            present(out).writeDouble(bid);
            present(out).writeDouble(bid + SPREAD);
          });
    }

    private byte[] record(long time, String ric, Fields rest) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream(48);
      Encoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
      try {
        present(out).writeLong(time);
        present(out).writeString(ric);
        rest.write(out);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return bytes.toByteArray();
    }

    private Encoder present(Encoder out) throws IOException {
      out.writeIndex(1);
      return out;
    }

    @Override
    Priced priced(byte[] value) throws IOException {
      BinaryDecoder in = DecoderFactory.get().binaryDecoder(value, null);
      return new Priced(
          in.readIndex() == 1 ? in.readLong() : -1,
          in.readIndex() == 1 ? in.readString() : "",
          in.readIndex() == 1 ? in.readLong() : -1,
          in.readIndex() == 1 ? in.readInt() : -1,
          in.readIndex() == 1 ? in.readDouble() : Double.NaN,
          in.readIndex() == 1 ? in.readDouble() : Double.NaN);
    }
  };

  static final int QUANTITY = 100;
  static final double SPREAD = 0.25;

  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final DateTimeFormatter ISO =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  /** A trade with its quote, whose prices are NaN if it has none. */
  record Priced(long time, String ric, long id, int quantity, double bid, double ask) {}

  private interface Fields {
    void write(Encoder out) throws IOException;
  }

  abstract byte[] trade(long time, String ric, long id);

  abstract byte[] quote(long time, String ric, double bid);

  abstract Priced priced(byte[] value) throws IOException;
}
