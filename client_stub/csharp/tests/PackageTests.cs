using System.Globalization;
using System.IO.Compression;
using System.Text.RegularExpressions;

namespace Troupe.Tests;

internal static class PackageTests
{
    public static void ItHasTheNativeLibrariesAndNoDependency()
    {
        using var package = new ZipArchive(File.OpenRead(Directory.GetFiles($"{Stage.Work}/packages").Single()));
        List<string> expected = ["lib/netstandard2.1/Troupe.Client.dll", "runtimes/linux-x64/native/libtroupe.so"];
        if (File.Exists($"{Stage.Build}/windows/bin/troupe.dll")) expected.Add("runtimes/win-x64/native/troupe.dll");
        Same(expected, package.Entries.Select(entry => entry.FullName).Where(name => Path.GetExtension(name) is ".dll" or ".so").OrderBy(name => name));
        using var description = new StreamReader(package.GetEntry("Troupe.Client.nuspec").Open());
        True(!description.ReadToEnd().Contains("<dependency "));
    }

    public static void TheManualGoesFromAnEmptyProjectToAMovingDressedCharacter(Stage stage)
    {
        string manual = File.ReadAllText($"{Stage.Repository}/docs/csharp.md");
        string Block(string language, string holding) => Regex.Matches(manual, $"(?s)```{language}\n(.*?)```")
            .Select(match => match.Groups[1].Value).First(block => block.Contains(holding));
        string program = Block("csharp", "new TroupeClient");
        True(program.Count(letter => letter == '\n') <= 30);

        File.WriteAllText($"{stage.Folder}/Program.cs", program);
        // So that the package can come from nowhere else.
        File.Copy($"{Stage.Repository}/client_stub/csharp/nuget.config", $"{stage.Folder}/nuget.config");
        string address = new Server(stage).Address;
        string run = Type.GetType("Mono.Runtime") == null ? Block("sh", "dotnet run -- 127.0.0.1:7450").Replace("127.0.0.1:7450", address) : $"""
            sed -i 's/>net[0-9.]*</>netstandard2.1</' MyGame.csproj
            dotnet build --output out -p:LangVersion=12 -p:CopyLocalLockFileAssemblies=true
            cp "$NUGET_PACKAGES"/troupe.client/*/runtimes/linux-x64/native/libtroupe.so out
            mono out/MyGame.dll {address}
            """;
        string output = stage.Shell($"""
            unset LD_LIBRARY_PATH
            export NUGET_PACKAGES="$PWD/cache"
            {Block("sh", "dotnet new").Replace("~/packages", $"'{Stage.Work}/packages'")}
            cp ../Program.cs .
            {run}
            """);
        True(output.Contains("wears robe"), output);
        double[] places = Regex.Matches(output, @"Ann plays Walk_Loop at x = (\d+)")
            .Select(match => double.Parse(match.Groups[1].Value, CultureInfo.InvariantCulture)).ToArray();
        True(places.Length > 1 && places[^1] > places[0], output);
    }
}
