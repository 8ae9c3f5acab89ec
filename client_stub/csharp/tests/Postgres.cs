using System.Diagnostics;

namespace Troupe.Tests;

/// <summary>A real PostgreSQL on loopback, which ends with its test.</summary>
internal sealed class Postgres : IDisposable
{
    private readonly Process process;

    public Postgres(Stage stage)
    {
        process = Process.Start(new ProcessStartInfo($"{Stage.Repository}/tests/support/postgres.py")
        {
            UseShellExecute = false,
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
        });
        stage.Own(this);
        Url = (stage.Await(process.StandardOutput.ReadLineAsync()) ?? throw new TestFailure("PostgreSQL did not start.")) + "postgres";
    }

    public string Url { get; }

    public void Dispose()
    {
        process.StandardInput.Close();
        process.WaitForExit();
        process.Dispose();
    }
}
