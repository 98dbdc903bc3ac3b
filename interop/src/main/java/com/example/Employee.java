package com.example;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Writable;

/** A custom record, written as users write theirs. */
public class Employee implements Writable {
  public int empno, mgr, sal, comm, deptno;
  public String ename, job, hired;

  public static Employee parse(String line) {
    String[] f = line.split(",");
    Employee e = new Employee();
    e.empno = Integer.parseInt(f[0]);
    e.ename = f[1];
    e.job = f[2];
    e.mgr = Integer.parseInt(f[3]);
    e.hired = f[4];
    e.sal = Integer.parseInt(f[5]);
    e.comm = Integer.parseInt(f[6]);
    e.deptno = Integer.parseInt(f[7]);
    return e;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeInt(empno);
    out.writeUTF(ename);
    out.writeUTF(job);
    out.writeInt(mgr);
    out.writeUTF(hired);
    out.writeInt(sal);
    out.writeInt(comm);
    out.writeInt(deptno);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    empno = in.readInt();
    ename = in.readUTF();
    job = in.readUTF();
    mgr = in.readInt();
    hired = in.readUTF();
    sal = in.readInt();
    comm = in.readInt();
    deptno = in.readInt();
  }

  @Override
  public String toString() {
    return empno + "," + ename + "," + job + "," + mgr + "," + hired + "," + sal + "," + comm + "," + deptno;
  }
}
