package dev.yarnkube.hdfs;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.tools.DFSck;
import org.apache.hadoop.net.NetUtils;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/**
 * Four DataNodes in two racks, with two replicas of each block. It prints the NameNode's web address, and then a JSON
 * line for each of standard input's: {"write": path, "bytes": n, "mode": "644"} gives the blocks as Hadoop's own client
 * sees them, and {"fsck": [arguments]} gives what `hdfs fsck` prints.
 */
public final class Main {
  private static final String[] HOSTS = {"dn1.example.com", "dn2.example.com", "dn3.example.com", "dn4.example.com"};
  private static final String[] RACKS = {"/dc1/a", "/dc1/a", "/dc1/b", "/dc1/b"};
  private static final int BLOCK = 1024;

  record Request(String write, int bytes, String mode, String[] fsck) {}

  record Block(long offset, long length, String[] hosts, String[] names) {}

  public static void main(String[] arguments) {
    LogManager.getLoggerRepository().setThreshold(Level.OFF);
    try {
      serve(new File(arguments[0]));
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
    System.exit(0); // Hadoop's threads would keep the JVM alive.
  }

  private static void serve(File folder) throws Exception {
    PrintStream answers = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    Configuration conf = new HdfsConfiguration();
    conf.setInt("dfs.namenode.fs-limits.min-block-size", BLOCK);
    conf.setInt("dfs.blocksize", BLOCK);
    conf.setInt("dfs.replication", 2);
    conf.setInt("dfs.ls.limit", 2); // So that a small folder is listed in pages.
    for (String host : HOSTS) {
      NetUtils.addStaticResolution(host, "localhost");
    }
    MiniDFSCluster.Builder builder = new MiniDFSCluster.Builder(conf, folder);
    try (MiniDFSCluster cluster = builder.numDataNodes(HOSTS.length).hosts(HOSTS).racks(RACKS).build()) {
      cluster.waitActive();
      ObjectMapper json = new ObjectMapper();
      answers.println("http://127.0.0.1:" + cluster.getNameNode().getHttpAddress().getPort());
      BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      for (String line; (line = requests.readLine()) != null; ) {
        Request request = json.readValue(line, Request.class);
        Object answer = request.fsck() == null ? write(cluster.getFileSystem(), request) : fsck(conf, request.fsck());
        answers.println(json.writeValueAsString(Map.of("answer", answer)));
      }
    }
  }

  private static List<Block> write(FileSystem files, Request request) throws IOException {
    Path path = new Path(null, null, request.write());
    try (FSDataOutputStream stream = files.create(path)) {
      stream.write(new byte[request.bytes()]);
    }
    files.setPermission(path, new FsPermission(request.mode()));
    List<Block> blocks = new ArrayList<>();
    for (BlockLocation block : files.getFileBlockLocations(path, 0, request.bytes())) {
      blocks.add(new Block(block.getOffset(), block.getLength(), block.getHosts(), block.getNames()));
    }
    return blocks;
  }

  private static String fsck(Configuration conf, String[] arguments) throws Exception {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    new DFSck(conf, new PrintStream(printed, true, StandardCharsets.UTF_8)).run(arguments);
    return printed.toString(StandardCharsets.UTF_8);
  }
}
