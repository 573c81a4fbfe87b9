package dev.tenon.jobs.file.parquet;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TField;
import shaded.parquet.org.apache.thrift.protocol.TList;
import shaded.parquet.org.apache.thrift.protocol.TProtocol;
import shaded.parquet.org.apache.thrift.protocol.TProtocolUtil;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/**
 * A footer's entries for its row groups, each kept as its Thrift bytes. As objects they take ten
 * times the room, which for 10,000 columns is 6 MB for each group.
 */
final class RowGroupList {
  private static final byte STOP = 0;
  private static final byte STRUCT = 12;

  private final List<byte[]> groups = new ArrayList<>();

  /** The bytes of a footer before and after its list of row groups. */
  record Frame(byte[] before, byte[] after) {
    /** Moves a footer's row groups to a list. */
    static Frame cut(byte[] footer, RowGroupList list) throws IOException {
      ByteArrayInputStream in = new ByteArrayInputStream(footer);
      try {
        TProtocol protocol = reader(in);
        protocol.readStructBegin();
        for (TField field = protocol.readFieldBegin();
            field.id != FileMetaData._Fields.ROW_GROUPS.getThriftFieldId();
            field = protocol.readFieldBegin()) {
          if (field.type == STOP) {
            throw new IOException("it has no list of row groups");
          }
          skip(protocol, field.type);
        }
        byte[] before = Arrays.copyOf(footer, footer.length - in.available());
        for (int left = protocol.readListBegin().size; left > 0; left--) {
          int start = footer.length - in.available();
          skip(protocol, STRUCT);
          list.groups.add(Arrays.copyOfRange(footer, start, footer.length - in.available()));
        }
        return new Frame(before, in.readAllBytes());
      } catch (TException e) {
        throw new IOException(e);
      }
    }

    /** Writes the footer with these row groups. */
    void write(RowGroupList list, OutputStream out) throws IOException {
      out.write(before);
      try {
        writer(out).writeListBegin(new TList(STRUCT, list.size()));
      } catch (TException e) {
        throw new IOException(e);
      }
      for (byte[] group : list.groups) {
        out.write(group);
      }
      out.write(after);
    }
  }

  int size() {
    return groups.size();
  }

  RowGroup get(int number) throws IOException {
    RowGroup group = new RowGroup();
    try {
      group.read(reader(new ByteArrayInputStream(groups.get(number))));
    } catch (TException e) {
      throw new IOException(e);
    }
    return group;
  }

  void add(RowGroup group) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      group.write(writer(bytes));
    } catch (TException e) {
      throw new IOException(e);
    }
    groups.add(bytes.toByteArray());
  }

  private static void skip(TProtocol protocol, byte type) throws TException {
    TProtocolUtil.skip(protocol, type, TConfiguration.DEFAULT_RECURSION_DEPTH);
  }

  /** It believes no length that is more than the stream has. */
  private static TProtocol reader(ByteArrayInputStream in) throws TException {
    TConfiguration limits = new TConfiguration();
    limits.setMaxMessageSize(in.available());
    return new TCompactProtocol(new TIOStreamTransport(limits, in), in.available(), in.available());
  }

  private static TProtocol writer(OutputStream out) throws TException {
    return new TCompactProtocol(new TIOStreamTransport(out));
  }
}
