using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Troupe.Tests;

/// <summary>What one test has started, and the game loop that updates its clients.</summary>
internal sealed class Stage : IDisposable
{
    public static readonly TimeSpan Patience = TimeSpan.FromSeconds(90);

    private readonly List<TroupeClient> clients = [];
    private readonly Stack<IDisposable> owned = [];

    public static string Repository => Setting("REPOSITORY");
    public static string Build => Setting("BUILD_DIR");
    /// <summary>Where tools/test-csharp has put the package and the test authority.</summary>
    public static string Work => Setting("WORK_DIR");
    public static string TroupeProgram => $"{Build}/bin/troupe";

    public string Folder { get; } = Directory.CreateDirectory($"{Work}/{Path.GetRandomFileName()}").FullName;

    public T Own<T>(T thing) where T : IDisposable
    {
        owned.Push(thing);
        return thing;
    }

    public TroupeClient Client(string address, ClientOptions options)
    {
        clients.Add(Own(new TroupeClient(address, options)));
        return clients[^1];
    }

    /// <summary>The same name is the same account.</summary>
    public static ClientOptions Login(string name, string? template = null) =>
        new() { GuestSecret = $"the secret of {name}".PadRight(16), Name = name, Create = new() { Template = template } };

    public TroupeClient Connect(string address, ClientOptions options)
    {
        TroupeClient client = Client(address, options);
        Await(client.Ready);
        return client;
    }

    public TroupeClient Player(Server server, string name, string? template = null) => Connect(server.Address, Login(name, template));

    /// <summary>The test now updates or disposes of it by itself.</summary>
    public void Release(TroupeClient client) => clients.Remove(client);

    public void Frame()
    {
        Thread.Sleep(10);
        for (int index = 0; index < clients.Count; index++) clients[index].Update();
    }

    public void Until(Func<bool> holds, [CallerLineNumber] int line = 0)
    {
        var waited = Stopwatch.StartNew();
        while (!holds())
        {
            True(waited.Elapsed < Patience, "It never came true.", line);
            Frame();
        }
    }

    public void Await(Task task, [CallerLineNumber] int line = 0)
    {
        Until(() => task.IsCompleted, line);
        task.GetAwaiter().GetResult();
    }

    public T Await<T>(Task<T> task, [CallerLineNumber] int line = 0)
    {
        Await((Task)task, line);
        return task.Result;
    }

    /// <summary>Gives the last reply.</summary>
    public Reply Do(TroupeClient client, params string[] lines) => lines.Select(line => Await(client.CommandAsync(line))).ToList()[^1];

    public Process Start(string program, params string[] arguments)
    {
        string line = string.Join(" ", arguments.Select(argument => $"\"{argument}\""));
        return Process.Start(new ProcessStartInfo(program, line) { WorkingDirectory = Folder, UseShellExecute = false, RedirectStandardOutput = true });
    }

    /// <summary>Runs bash commands in the test's folder. They must succeed.</summary>
    public string Shell(string script)
    {
        File.WriteAllText($"{Folder}/script.sh", $"exec 2>&1\n{script}\n");
        using Process shell = Start("timeout", "600", "bash", "-e", "script.sh");
        string output = shell.StandardOutput.ReadToEnd();
        shell.WaitForExit();
        True(shell.ExitCode == 0, $"{script}\n{output}");
        return output.Trim();
    }

    public void Dispose()
    {
        while (owned.TryPop(out IDisposable? thing)) thing.Dispose();
        Directory.Delete(Folder, recursive: true);
    }

    private static string Setting(string name) =>
        Environment.GetEnvironmentVariable(name) ?? throw new TestFailure($"{name} is not set. Run tools/test-csharp.");
}
